// Arrow arrays, through the C data interface that pyarrow, polars and pandas all export.
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "batch.h"

namespace bitsieve::python {
namespace {

using std::int64_t;

// The three structs of that interface. Their layout is fixed by Arrow.
struct Schema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t child_count;
  Schema** children;
  Schema* dictionary;
  void (*release)(Schema*);
  void* owner;
};

struct Array {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t buffer_count;
  int64_t child_count;
  const void** buffers;
  Array** children;
  Array* dictionary;
  void (*release)(Array*);
  void* owner;
};

struct Stream {
  int (*get_schema)(Stream*, Schema*);
  int (*get_next)(Stream*, Array*);
  const char* (*get_last_error)(Stream*);
  void (*release)(Stream*);
  void* owner;
};

template <class T>
struct Owned : T {
  Owned() : T{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

template <class T>
T& unwrap(nb::handle capsule, const char* name) {
  void* const pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return *static_cast<T*>(pointer);
}

// Empty unless the bytes stand for something else, such as a period or the address of an object.
std::string_view extension_of(const Schema& schema) {
  const char* at = schema.metadata;
  const auto number = [&at] {
    std::int32_t value = 0;
    std::memcpy(&value, std::exchange(at, at + sizeof value), sizeof value);
    return static_cast<std::size_t>(value);
  };
  const auto text = [&] {
    const std::size_t size = number();
    return std::string_view(std::exchange(at, at + size), size);
  };
  for (std::size_t pairs = at != nullptr ? number() : 0; pairs != 0; --pairs) {
    const std::string_view key = text();
    const std::string_view value = text();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

class Column {
 public:
  Column(const Schema& schema, const Array& array) : array_(array), format_(schema.format) {
    const std::string extension(extension_of(schema));
    if (!extension.empty() && extension != "arrow.uuid" && extension != "arrow.json")
      throw nb::type_error(
          ("an Arrow array of the type " + extension + " holds no keys; convert its values")
              .c_str());
    constexpr std::string_view kIntegers = "cCsSiIlL";
    const std::size_t integer =
        format_.size() == 1 ? kIntegers.find(format_) : std::string_view::npos;
    if (integer != std::string_view::npos) {
      integer_width_ = std::size_t{1} << integer / 2;
      signed_ = integer % 2 == 0;
    } else if (format_.starts_with("w:")) {
      fixed_width_ = std::stoul(schema.format + 2);
    } else if (!is_packed() && !has_floats() && format_ != "vu" && format_ != "vz" &&
               format_ != "n") {
      throw nb::type_error("an Arrow array of keys must hold integers, strings or bytes");
    }
    if (schema.dictionary != nullptr)
      values_ = std::make_unique<Column>(*schema.dictionary, *array.dictionary);
  }

  void pass_on(const Taker& taker) const {
    const nb::gil_scoped_release unlocked;
    const auto size = static_cast<std::size_t>(array_.length);
    if (size == 0) return;
    const bool may_be_raw = taker.rule == KeyRule::hex || taker.rule == KeyRule::uuid;
    const bool has_nulls = array_.null_count != 0 && format_ != "n" && buffer(0) != nullptr;
    if (const std::optional<Keys> keys =
            values_ || (may_be_raw && is_binary()) ? std::nullopt : in_place(size, has_nulls)) {
      if (!has_nulls) return taker.take({*keys, size});
      const Validity valid{static_cast<const std::uint8_t*>(array_.buffers[0]),
                           static_cast<std::size_t>(array_.offset)};
      if (taker.take_with_nulls && taker.take_with_nulls(*keys, valid)) return;
    }
    const Column& values = values_ ? *values_ : *this;
    // Where item i has its value, unless it is null.
    const auto find = [&](std::size_t i) -> std::optional<std::size_t> {
      if (is_null(i)) return std::nullopt;
      const std::size_t at = values_ ? integer(i) : i;
      if (at >= static_cast<std::size_t>(values.array_.length))
        throw nb::type_error("an Arrow dictionary lacks one of its values");
      return values.is_null(at) ? std::nullopt : std::optional(at);
    };
    if (values.has_floats()) {
      const auto take_as = [&]<class Float>(std::vector<Float> all) {
        for (std::size_t i = 0; i < size; ++i)
          all[i] =
              find(i) ? *reinterpret_cast<const Float*>(values.item(*find(i), sizeof(Float))) : NAN;
        take_floats<Float>(all, taker);
      };
      return values.format_ == "f" ? take_as(std::vector<float>(size))
                                   : take_as(std::vector<double>(size));
    }
    std::vector<std::size_t> places;
    std::vector<std::string_view> texts;
    std::vector<std::uint64_t> numbers;
    for (std::size_t i = 0; i < size; ++i) {
      const std::optional<std::size_t> at = find(i);
      if (!at) continue;
      places.push_back(i);
      if (values.integer_width_ != 0) {
        numbers.push_back(values.integer(*at));
      } else {
        texts.push_back(values.text(*at));
      }
    }
    if (values.is_binary()) return take_binary(std::move(texts), size, places.data(), taker);
    taker.take({numbers.empty() ? Keys(texts)
                                : integers_at(numbers.data(), numbers.size(), 8, values.signed_),
                size, places.data()});
  }

 private:
  // All its items as keys, with whatever lies in the place of a null. A null's view may point
  // anywhere.
  std::optional<Keys> in_place(std::size_t size, bool has_nulls) const {
    if (integer_width_ != 0)
      return integers_at(item(0, integer_width_), size, integer_width_, signed_);
    if (is_packed()) return has_wide_offsets() ? packed<int64_t>(size) : packed<std::int32_t>(size);
    if (format_.front() != 'v') return std::nullopt;
    for (std::size_t i = 0; has_nulls && i < size; ++i) {
      if (static_cast<std::uint32_t>(read(item(i, 16), 4)) > 12 && is_null(i)) return std::nullopt;
    }
    return Keys::arrow_views(item(0, 16), size, array_.buffers + 2);
  }

  bool is_binary() const {
    return format_.front() == 'w' || format_.back() == 'z' || format_ == "Z";
  }
  bool has_floats() const { return format_ == "f" || format_ == "g"; }
  bool has_wide_offsets() const { return format_ == "U" || format_ == "Z"; }
  bool is_packed() const { return has_wide_offsets() || format_ == "u" || format_ == "z"; }
  const char* buffer(std::size_t index) const {
    return static_cast<const char*>(array_.buffers[index]);
  }
  const char* item(std::size_t i, std::size_t width) const {
    return buffer(1) + (array_.offset + i) * width;
  }

  template <class Offset>
  Keys packed(std::size_t size) const {
    return {buffer(2),
            std::span(reinterpret_cast<const Offset*>(item(0, sizeof(Offset))), size + 1)};
  }

  bool is_null(std::size_t i) const {
    i += array_.offset;
    return format_.front() == 'n' || (buffer(0) != nullptr && (buffer(0)[i / 8] >> i % 8 & 1) == 0);
  }

  static int64_t read(const char* at, std::size_t width) {
    int64_t bits = 0;
    std::memcpy(&bits, at, width);
    return bits;
  }

  // In two's complement.
  std::uint64_t integer(std::size_t i) const {
    const int64_t bits = read(item(i, integer_width_), integer_width_);
    const std::size_t spare = 64 - 8 * integer_width_;
    return signed_ ? bits << spare >> spare : bits;
  }

  std::string_view text(std::size_t i) const {
    if (format_.front() == 'w') return {item(i, fixed_width_), fixed_width_};
    if (is_packed()) {
      const std::size_t width = has_wide_offsets() ? 8 : 4;
      return {buffer(2) + read(item(i, width), width), buffer(2) + read(item(i + 1, width), width)};
    }
    // A view: its size, then the text itself if it is short, or else a buffer and an offset.
    const char* const view = item(i, 16);
    const auto size = static_cast<std::size_t>(read(view, 4));
    return {size <= 12 ? view + 4 : buffer(2 + read(view + 8, 4)) + read(view + 12, 4), size};
  }

  const Array& array_;
  std::string_view format_;
  std::size_t integer_width_ = 0;
  bool signed_ = false;
  std::size_t fixed_width_ = 0;
  std::unique_ptr<Column> values_;  // Of a dictionary, whose indexes this column holds.
};

// A table stands for its only column.
void pass_on(const Schema& schema, const Array& array, const Taker& taker) {
  if (std::string_view(schema.format) != "+s") return Column(schema, array).pass_on(taker);
  if (schema.child_count != 1 || (array.null_count != 0 && array.buffers[0] != nullptr))
    throw nb::type_error("a table of keys has one column, and no null rows; select the column");
  Array column = **array.children;
  column.offset += array.offset;
  column.length = array.length;
  pass_on(**schema.children, column, taker);
}

}  // namespace

bool each_arrow_batch(nb::handle container, const Taker& taker) {
  if (nb::hasattr(container, "__arrow_c_array__")) {
    const nb::object capsules = container.attr("__arrow_c_array__")();
    pass_on(unwrap<Schema>(capsules[0], "arrow_schema"), unwrap<Array>(capsules[1], "arrow_array"),
            taker);
    return true;
  }
  if (!nb::hasattr(container, "__arrow_c_stream__")) return false;
  const nb::object capsule = container.attr("__arrow_c_stream__")();
  auto& stream = unwrap<Stream>(capsule, "arrow_array_stream");
  const auto check = [&](int status) {
    const char* const message = status != 0 ? stream.get_last_error(&stream) : nullptr;
    if (status != 0)
      throw std::runtime_error(message != nullptr ? message : "the Arrow stream failed");
  };
  Owned<Schema> schema;
  check(stream.get_schema(&stream, &schema));
  for (;;) {
    Owned<Array> array;
    // Its maker's threads may need the GIL.
    check([&] {
      const nb::gil_scoped_release unlocked;
      return stream.get_next(&stream, &array);
    }());
    if (array.release == nullptr) return true;
    pass_on(schema, array, taker);
  }
}

}  // namespace bitsieve::python
