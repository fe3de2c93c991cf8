#include "keys/admission.h"

namespace bitsieve {

Admitted::Admitted(const KeyList& list, const Admission& admission, const Reject& reject)
    : list_(list), reject_(reject) {
  const KeyView& view = list.view();
  keys_ = buffer_.hash(list.scheme(), view);
  const Exceptions& exceptions = admission.exceptions;
  std::fill_n(kept_.begin(), view.size, true);
  if (!exceptions.empty())
    sift([&](size_t i) { return exceptions.contains(view, i) ? admission.excepted : nullptr; });
  if (admission.make_room && keys_.size != 0 && admission.make_room(extremes(keys_)) != nullptr)
    sift([&](size_t i) { return admission.make_room({view.value(i), view.value(i)}); });
  for (const RangeKey& range : list.ranges()) {
    const Fault fault = admission.make_room ? admission.make_room(range.values) : nullptr;
    if (fault != nullptr) {
      reject(range.item, fault);
    } else {
      exceptions.cut_out(range.values, [&](const Interval& rest) { ranges_.push_back(rest); });
    }
  }
}

}  // namespace bitsieve
