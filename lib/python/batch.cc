#include "batch.h"

#include <cfloat>
#include <cmath>
#include <cstring>
#include <memory>

namespace bitsieve::python {
namespace {

template <class Signed>
Keys integers_of(const void* data, std::size_t count, bool is_signed) {
  if (is_signed) return Keys::integers(std::span(static_cast<const Signed*>(data), count));
  return Keys::integers(std::span(static_cast<const std::make_unsigned_t<Signed>*>(data), count));
}

// Python numbers go as integers while all of them fit 64 signed bits, and else as text, which is
// the same key.
void take_list(nb::handle container, const TakeBatch& take) {
  // The tuple keeps the items alive while other threads may change the list.
  const auto items = nb::steal<nb::tuple>(PySequence_Tuple(container.ptr()));
  if (!items.is_valid()) throw nb::python_error();
  std::vector<std::string_view> texts;
  std::vector<std::int64_t> numbers;
  std::vector<std::size_t> places;
  std::vector<nb::object> spares;
  const auto as_text = [&](nb::handle number) {
    texts.emplace_back(nb::borrow<nb::str>(spares.emplace_back(nb::str(number))).c_str());
  };
  places.reserve(items.size());
  texts.reserve(items.size());
  numbers.reserve(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    PyObject* const item = PyTuple_GET_ITEM(items.ptr(), i);
    if (numbers.empty() && is_ascii_text(item)) {
      places.push_back(i);
      texts.emplace_back(ascii_text(item).data(), ascii_text(item).size());
      continue;
    }
    nb::object spare;
    const std::optional<Key> key = to_key(item, spare);
    if (!key) continue;
    places.push_back(i);
    const auto number = static_cast<std::int64_t>(key->bits());
    if (!key->is_text() && texts.empty()) {
      numbers.push_back(number);
      continue;
    }
    for (const std::int64_t earlier : numbers) as_text(nb::int_(earlier));
    numbers.clear();
    if (key->is_text()) {
      texts.push_back(key->text());
      if (spare.is_valid()) spares.push_back(std::move(spare));
    } else {
      as_text(nb::int_(number));
    }
  }
  const nb::gil_scoped_release unlocked;
  take({texts.empty() ? Keys(numbers) : Keys(texts), items.size(),
        places.size() == items.size() ? nullptr : places.data()});
}

// NumPy pads its strings to the array's width with zeros, but not its raw items.
std::vector<std::string_view> fixed_bytes(const Py_buffer& view, std::size_t count, bool padded) {
  std::vector<std::string_view> texts(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view item(static_cast<const char*>(view.buf) + i * view.itemsize,
                                view.itemsize);
    texts[i] = padded ? item.substr(0, item.find_last_not_of('\0') + 1) : item;
  }
  return texts;
}

void take_buffer(nb::handle container, const TakeBatch& take) {
  Py_buffer view;
  if (PyObject_GetBuffer(container.ptr(), &view, PyBUF_FORMAT | PyBUF_C_CONTIGUOUS) != 0)
    throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  const std::string_view format = view.format;
  const char code = format.back();
  const bool native = format.find_first_of(">!") == std::string_view::npos;
  if (view.ndim != 1 || !native || format.find('T') != std::string_view::npos ||
      std::strchr("sxbhilqnBHILQNfd", code) == nullptr) {
    throw nb::type_error("an array of keys must have one dimension, and hold integers or strings");
  }
  const auto count = static_cast<std::size_t>(*view.shape);
  const nb::gil_scoped_release unlocked;
  if (code == 's' || code == 'x') return take({fixed_bytes(view, count, code == 's'), count});
  if (code == 'f' || code == 'd') {
    const auto at = [&](std::size_t i) {
      return code == 'f' ? static_cast<const float*>(view.buf)[i]
                         : static_cast<const double*>(view.buf)[i];
    };
    return take_floats(count, code == 'f' ? FLT_MANT_DIG : DBL_MANT_DIG, at, take);
  }
  take({integers_at(view.buf, count, view.itemsize, code >= 'a'), count});
}

}  // namespace

Keys integers_at(const void* data, std::size_t count, std::size_t width, bool is_signed) {
  return width == 8   ? integers_of<std::int64_t>(data, count, is_signed)
         : width == 4 ? integers_of<std::int32_t>(data, count, is_signed)
         : width == 2 ? integers_of<std::int16_t>(data, count, is_signed)
                      : integers_of<std::int8_t>(data, count, is_signed);
}

std::optional<std::int64_t> whole_number(double value, int digits) {
  if (std::isnan(value)) return std::nullopt;
  if (std::trunc(value) == value && std::abs(value) < std::ldexp(1.0, digits))
    return static_cast<std::int64_t>(value);
  throw nb::type_error(("a float is a key only if it is whole and below 2^" +
                        std::to_string(digits) + ", and " + std::to_string(value) +
                        " is not; in pandas, read such a column with dtype=\"Int64\"")
                           .c_str());
}

void take_floats(std::size_t count, int digits, const std::function<double(std::size_t)>& at,
                 const TakeBatch& take) {
  std::vector<std::int64_t> numbers;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < count; ++i) {
    const std::optional<std::int64_t> number = whole_number(at(i), digits);
    if (!number) continue;
    numbers.push_back(*number);
    places.push_back(i);
  }
  take({numbers, count, places.data()});
}

std::optional<Key> to_key(PyObject* item, nb::object& spare) {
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
    return to_key(spare.ptr(), spare);
  }
  if (PyBytes_Check(item)) return std::string_view(PyBytes_AS_STRING(item), PyBytes_GET_SIZE(item));
  if (PyFloat_Check(item)) return whole_number(PyFloat_AS_DOUBLE(item), DBL_MANT_DIG);
  if (item == Py_None ||
      (!PyLong_Check(item) && std::string_view(Py_TYPE(item)->tp_name).ends_with("NAType")))
    return std::nullopt;
  if (PyByteArray_Check(item) || PyMemoryView_Check(item)) {
    spare = nb::bytes(nb::handle(item));
    return to_key(spare.ptr(), spare);
  }
  if (PyBool_Check(item) || PyIndex_Check(item) == 0) {
    throw nb::type_error(
        (std::string("a key is a str, bytes or an int, not ") + Py_TYPE(item)->tp_name).c_str());
  }
  const nb::object integer = nb::steal(PyNumber_Index(item));
  if (!integer.is_valid()) throw nb::python_error();
  return to_key(integer.ptr(), spare);
}

void each_batch(nb::handle container, const TakeBatch& take) {
  if (PyList_Check(container.ptr()) || PyTuple_Check(container.ptr()))
    return take_list(container, take);
  if (!each_arrow_batch(container, take)) take_buffer(container, take);
}

}  // namespace bitsieve::python
