// What builds and writers share: getting keys from a caller or from files to the code that stores
// them, with bad keys reported at their place.
#pragma once

#include <bitsieve/input.h>
#include <bitsieve/keys.h>

#include <functional>

#include "keys/scanner.h"
#include "kinds/digest.h"

namespace bitsieve {

inline constexpr Fault kExceptedKey =
    "is one of the file's exceptions, which must stay absent; build the file again without it";
inline constexpr Fault kAbsentKey =
    "is absent, so nothing was removed; --skip-bad passes over such keys";

// A caller's batch is shared among threads in pieces of this size.
inline constexpr size_t kKeysPerJob = 32 * kBatchKeys;

// Reports that an item of a batch cannot be stored. It may throw, or return to skip the item.
using Reject = std::function<void(size_t item, Fault fault)>;
using TakeKeys = std::function<void(unsigned thread, const KeyList& keys, const Reject& reject)>;

// On up to `threads` threads if the batch is large. A bad key throws, and a blank one is skipped.
void feed_keys(const Design& design, const Keys& keys, unsigned threads, const TakeKeys& take);

// The key as a batch. Unlike one in a batch, it must not be blank: it was meant to be stored.
Keys sole_key(const Design& design, const Key& key);

// What a scanner does with each batch to pass it to `take`, which outlives the result.
std::function<void(const Job&, const Batch&)> feed_batches(const TakeKeys& take);

// Refuses a batch of `text` keys that holds an address range or a digest with a count.
void look_for_wrong_rule(const KeyList& list, const Reject& reject);
void look_for_wrong_rule(const Batch& batch);

// The two ends of a range, as one item.
std::string range_text(const Design& design, Key first, Key last);

// A thread's list for one call at a time, so that a call for one key allocates nothing.
KeyList& own_key_list(const Design& design, bool take_ranges);
DigestList& own_digest_list();

}  // namespace bitsieve
