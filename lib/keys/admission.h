// The one place that decides which keys go into a file.
#pragma once

#include <functional>

#include "format/exceptions.h"
#include "keys/hashed_keys.h"
#include "keys/key_list.h"

namespace bitsieve {

inline constexpr Fault kExceptedKey =
    "is one of the file's exceptions, which must stay absent; build the file again without it";
inline constexpr Fault kAbsentKey =
    "is absent, so nothing was removed[; <skip-bad> passes over such keys]";

// Reports that an item of a batch cannot be stored. It may throw, or return to skip the item.
using Reject = std::function<void(size_t item, Fault fault)>;

// What a file asks of the keys that go into it.
struct Admission {
  const Exceptions& exceptions;
  Fault excepted = kNoKey;  // What is wrong with such a key. kNoKey: it is simply left out.
  // Why it cannot hold some values, or null once it can. Empty if it can hold any.
  std::function<Fault(const Interval&)> make_room = {};
};

// The keys and ranges of a batch that a file takes.
class Admitted : Pinned {
 public:
  // `list` and `reject` outlive it.
  Admitted(const KeyList& list, const Admission& admission, const Reject& reject);

  const HashedKeys& keys() const { return keys_; }
  std::span<const Interval> ranges() const { return ranges_; }
  // For each key of the list.
  const bool* kept() const { return kept_.data(); }

  // Rejects each key that is left for which `fault_of(its number in the list)` is not null.
  template <class FaultOf>
  void sift(FaultOf fault_of) {
    std::array<bool, kBatchKeys> stays;
    for (size_t i = 0, left = 0; i < list_.view().size; ++i) {
      if (!kept_[i]) continue;
      const Fault fault = fault_of(i);
      stays[left++] = kept_[i] = fault == nullptr;
      if (fault != nullptr && fault != kNoKey) reject_(list_.item_of(i), fault);
    }
    keys_ = buffer_.select(keys_, stays.data(), true);
  }

 private:
  const KeyList& list_;
  const Reject& reject_;
  HashBuffer buffer_;
  HashedKeys keys_;
  std::vector<Interval> ranges_;
  std::array<bool, kBatchKeys> kept_;
};

}  // namespace bitsieve
