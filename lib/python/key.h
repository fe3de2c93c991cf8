// From one Python object to a key.
#pragma once

#include <bitsieve/keys.h>
#include <bitsieve/types.h>
#include <nanobind/nanobind.h>

#include <cmath>
#include <optional>

namespace bitsieve::python {

namespace nb = nanobind;

// The commonest key, for which the caller need not go through to_key().
inline bool is_ascii_text(PyObject* item) {
  return PyUnicode_Check(item) && PyUnicode_IS_COMPACT_ASCII(item);
}

inline std::string_view ascii_text(PyObject* item) {
  return {static_cast<const char*>(PyUnicode_DATA(item)),
          static_cast<std::size_t>(PyUnicode_GET_LENGTH(item))};
}

// The same for an int of one digit, in the interpreter's base.
inline std::optional<std::uint32_t> small_natural(PyObject* item) {
  if (!PyLong_CheckExact(item)) return std::nullopt;
  auto* const number = reinterpret_cast<PyLongObject*>(item);
#if PY_VERSION_HEX >= 0x030c0000
  if (PyUnstable_Long_IsCompact(number) && PyUnstable_Long_CompactValue(number) >= 0)
    return PyUnstable_Long_CompactValue(number);
#else
  if (Py_SIZE(item) == 1) return number->ob_digit[0];
#endif
  return std::nullopt;
}

// Nothing for a null. `spare` may hold the key's text.
std::optional<Key> to_key(PyObject* item, KeyRule rule, nb::object& spare);

// What `use(the key)` returns, or nothing for a null.
template <class Use>
auto with_key(PyObject* item, KeyRule rule, Use use) -> std::optional<decltype(use(Key(0)))> {
  if (is_ascii_text(item)) return use(ascii_text(item));
  if (int overflow = 0; PyLong_CheckExact(item)) {
    const std::int64_t number = PyLong_AsLongLongAndOverflow(item, &overflow);
    if (overflow == 0) return use(number);
  }
  nb::object spare;
  const std::optional<Key> key = to_key(item, rule, spare);
  return key ? std::optional(use(*key)) : std::nullopt;
}

// Whether these bytes are a digest or a UUID itself, and not its text.
bool is_raw(std::string_view bytes, KeyRule rule);
// Writes twice as many.
void write_hex(std::string_view bytes, char* out);

[[noreturn]] void refuse_float(double value, int digits);

// pandas turns a column of integers into floats once it has a null, which is then NaN. So a whole
// float is that integer, unless it has more than `digits` bits and may have been rounded.
inline std::int64_t whole_number(double value, int digits) {
  if (!(std::abs(value) < static_cast<double>(std::int64_t{1} << digits)) ||
      static_cast<double>(static_cast<std::int64_t>(value)) != value) [[unlikely]]
    refuse_float(value, digits);
  return static_cast<std::int64_t>(value);
}

}  // namespace bitsieve::python
