// From Python's containers to batches of keys.
#pragma once

#include <bitsieve/keys.h>
#include <nanobind/nanobind.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bitsieve::python {

namespace nb = nanobind;

// Some consecutive items of a container. A null is no key, so there may be fewer keys than items.
struct Batch {
  Keys keys;
  std::size_t items;
  const std::size_t* places = nullptr;  // Each key's item, if some items are null.
};

// It is called without the GIL.
using TakeBatch = std::function<void(const Batch&)>;

// Takes a list, a one-dimensional buffer, or an Arrow array or stream.
void each_batch(nb::handle container, const TakeBatch& take);
// False if the container is not Arrow's.
bool each_arrow_batch(nb::handle container, const TakeBatch& take);

// The commonest key, for which the caller need not go through to_key().
inline bool is_ascii_text(PyObject* item) {
  return PyUnicode_Check(item) && PyUnicode_IS_COMPACT_ASCII(item);
}

inline std::string_view ascii_text(PyObject* item) {
  return {static_cast<const char*>(PyUnicode_DATA(item)),
          static_cast<std::size_t>(PyUnicode_GET_LENGTH(item))};
}

// Nothing for a null. `spare` may hold the key's text.
std::optional<Key> to_key(PyObject* item, nb::object& spare);

// pandas turns a column of integers into floats once it has a null, which is then NaN. So a whole
// float is that integer, unless it has more than `digits` bits and may have been rounded.
std::optional<std::int64_t> whole_number(double value, int digits);
// `at(i)` gives item i, which is a null if it is NaN.
void take_floats(std::size_t count, int digits, const std::function<double(std::size_t)>& at,
                 const TakeBatch& take);

// `width` is 1, 2, 4 or 8 bytes.
Keys integers_at(const void* data, std::size_t count, std::size_t width, bool is_signed);

}  // namespace bitsieve::python
