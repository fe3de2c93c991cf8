#include "key.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <string>

namespace bitsieve::python {
namespace {

bool is_spelled_by_str(PyObject* item) {
  // Never released: the interpreter may be gone by then.
  static const nb::handle kTypes =
      nb::object(nb::module_::import_("bitsieve._types").attr("SPELLED")).release();
  return PyObject_IsInstance(item, kTypes.ptr()) == 1;
}

}  // namespace

// A raw digest passes for text with a chance below 1e-11.
bool is_raw(std::string_view bytes, KeyRule rule) {
  if (rule != KeyRule::hex) return rule == KeyRule::uuid && bytes.size() == 16;
  constexpr std::array<std::size_t, 6> kSizes = {16, 20, 28, 32, 48, 64};
  const auto is_printable = [](char c) {
    return (c >= ' ' && c <= '~') || (c >= '\t' && c <= '\r');
  };
  return std::ranges::count(kSizes, bytes.size()) != 0 &&
         bytes.substr(0, 16).find_first_not_of("0123456789abcdefABCDEF: \t\r\n") !=
             std::string_view::npos &&
         (bytes.size() <= 20 || !std::ranges::all_of(bytes, is_printable));
}

void write_hex(std::string_view bytes, char* out) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const char byte : bytes) {
    *out++ = kDigits[byte >> 4 & 15];
    *out++ = kDigits[byte & 15];
  }
}

void refuse_float(double value, int digits) {
  throw nb::type_error(("a float is a key only if it is whole and below 2^" +
                        std::to_string(digits) + ", and " + std::to_string(value) +
                        " is not; in pandas, read such a column with dtype=\"Int64\"")
                           .c_str());
}

std::optional<Key> to_key(PyObject* item, KeyRule rule, nb::object& spare) {
  Py_ssize_t size = 0;
  if (PyUnicode_Check(item)) {
    const char* const text = PyUnicode_AsUTF8AndSize(item, &size);
    if (text == nullptr) throw nb::python_error();
    return std::string_view(text, size);
  }
  int overflow = 0;
  if (PyLong_CheckExact(item)) {
    const std::int64_t number = PyLong_AsLongLongAndOverflow(item, &overflow);
    if (overflow == 0) return number;
    spare = nb::str(nb::handle(item));
    return to_key(spare.ptr(), rule, spare);
  }
  if (PyBytes_Check(item)) {
    const std::string_view bytes(PyBytes_AS_STRING(item), PyBytes_GET_SIZE(item));
    if (!is_raw(bytes, rule)) return bytes;
    std::string digits(2 * bytes.size(), '0');
    write_hex(bytes, digits.data());
    spare = nb::str(digits.c_str());
    return ascii_text(spare.ptr());
  }
  if (PyFloat_Check(item)) {
    const double value = PyFloat_AS_DOUBLE(item);
    return std::isnan(value) ? std::nullopt : std::optional<Key>(whole_number(value, DBL_MANT_DIG));
  }
  if (item == Py_None ||
      (!PyLong_Check(item) && std::string_view(Py_TYPE(item)->tp_name).ends_with("NAType")))
    return std::nullopt;
  if (PyByteArray_Check(item) || PyMemoryView_Check(item)) {
    spare = nb::bytes(nb::handle(item));
    return to_key(spare.ptr(), rule, spare);
  }
  if (PyIndex_Check(item) == 0 && is_spelled_by_str(item)) {
    spare = nb::str(nb::handle(item));
    return to_key(spare.ptr(), rule, spare);
  }
  if (PyBool_Check(item) || PyIndex_Check(item) == 0) {
    throw nb::type_error((std::string("a key is a str, bytes, an int, a UUID or an address, not ") +
                          Py_TYPE(item)->tp_name)
                             .c_str());
  }
  const nb::object integer = nb::steal(PyNumber_Index(item));
  if (!integer.is_valid()) throw nb::python_error();
  return to_key(integer.ptr(), rule, spare);
}

}  // namespace bitsieve::python
