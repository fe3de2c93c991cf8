// Gets keys from a caller or from files to the code that stores them, with bad keys reported at
// their place.
#pragma once

#include <bitsieve/keys.h>

#include "input/scanner.h"
#include "keys/admission.h"

namespace bitsieve {

// A caller's batch is shared among threads in pieces of this size.
inline constexpr size_t kKeysPerJob = 32 * kBatchKeys;

using TakeKeys = std::function<void(unsigned thread, const KeyList& keys, const Reject& reject)>;

// On up to `threads` threads if the batch is large. A bad key throws, and a blank one is skipped.
void feed_keys(const Reading& reading, const Keys& keys, unsigned threads, const TakeKeys& take);
// Unlike one in a batch, it must not be blank: it was meant to be stored.
void feed_key(const Reading& reading, const Key& key, const TakeKeys& take);
void feed_range(const Reading& reading, const Key& first, const Key& last, const TakeKeys& take);
// What a scanner does with each batch to pass it to `take`, which outlives the result.
std::function<void(const Job&, const Batch&)> feed_batches(const TakeKeys& take);

// Empty without an input.
Exceptions read_exceptions(const KeyScheme& scheme, const std::optional<Input>& input,
                           const Budget& budget);

}  // namespace bitsieve
