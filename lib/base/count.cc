#include "base/count.h"

#include "base/message.h"

namespace bitsieve {

Count WideCount::count() const {
  if (!everything_) return {low_ > kMaxU64 ? kMaxU64 : static_cast<u64>(low_), decimal(low_)};
  std::string text = decimal(kMaxU128);
  ++text.back();
  return {kMaxU64, text};
}

double Count::approximate() const {
  return std::stod(decimal);
}

}  // namespace bitsieve
