// From Python's containers to batches of keys.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "key.h"

namespace bitsieve::python {

// Some consecutive items of a container. A null is no key, so there may be fewer keys than items.
struct Batch {
  Keys keys;
  std::size_t items;
  const std::size_t* places = nullptr;  // Each key's item, if some items are null.
};

// Items that are not null have their bit set, from bit `first` on.
struct Validity {
  const std::uint8_t* bits;
  std::size_t first;
};

// These are called without the GIL.
struct Taker {
  KeyRule rule;
  std::function<void(const Batch&)> take;
  // Optional, and tried first: keys among which each null has some arbitrary one. False if it
  // cannot.
  std::function<bool(const Keys&, Validity)> take_with_nulls = {};
};

// Takes a list, a one-dimensional buffer, or an Arrow array or stream.
void each_batch(nb::handle container, const Taker& taker);
inline void each_batch(nb::handle container, KeyRule rule, std::function<void(const Batch&)> take) {
  each_batch(container, {rule, std::move(take)});
}
// False if the container is not Arrow's.
bool each_arrow_batch(nb::handle container, const Taker& taker);

// One byte for each item, which is 0 for a null. `only_reads`: `answer` may be given other keys
// too.
nb::bytearray answer_each(nb::handle container, KeyRule rule, bool only_reads,
                          const std::function<void(const Keys&, Hits)>& answer);

// For the items of a binary array, which may be raw digests. `places` is as in Batch.
void take_binary(std::vector<std::string_view> texts, std::size_t items, const std::size_t* places,
                 const Taker& taker);
// NaN is a null.
template <class Float>
void take_floats(std::span<const Float> values, const Taker& taker);

// `width` is 1, 2, 4 or 8 bytes.
Keys integers_at(const void* data, std::size_t count, std::size_t width, bool is_signed);

}  // namespace bitsieve::python
