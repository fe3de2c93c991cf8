#include "input/batch.h"
#include "keys/ascii.h"

#include <algorithm>

namespace bitsieve {

void Batch::reject(size_t item, Fault fault, bool fatal) const {
  const std::string_view whole = record(record_of(item));
  const std::string_view cell = cells_[item];
  const bool inside = !cell.empty() && cell.data() >= whole.data() && cell.data() < whole.end();
  // A document is one record of many lines.
  const char* const place = inside && !is_one_to_one() ? cell.data() : whole.data();
  report_->bad.push_back({static_cast<u32>(place - text_), inside ? cell : trim_ascii(whole), fault,
                          fatal || fault == kTooFarApart});
}

u64 LineCounter::line_at(size_t offset) {
  const std::string_view passed = text_.substr(counted_, offset - counted_);
  line_ += std::ranges::count(passed, dialect_.terminator());
  for (size_t at = 0;
       dialect_.ends == LineEnds::lf_or_cr && (at = passed.find('\r', at)) != kNowhere; ++at)
    line_ += text_[counted_ + at + 1] != '\n' ? 1 : 0;
  counted_ = offset;
  return line_;
}

}  // namespace bitsieve
