#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace bitsieve {

// Characters and booleans are left out: as keys they are nearly always a mistake.
template <class T>
concept IntegerKey = std::integral<T> && sizeof(T) <= 8 && !std::same_as<T, bool> &&
                     !std::same_as<T, char> && !std::same_as<T, wchar_t> &&
                     !std::same_as<T, char8_t> && !std::same_as<T, char16_t> &&
                     !std::same_as<T, char32_t>;

// A range of single bytes may be one key or many, so it takes Key::bytes() or Keys::integers().
template <class T>
concept BatchElement = (IntegerKey<T> && sizeof(T) > 1) || std::same_as<T, std::string_view> ||
                       std::same_as<T, std::string>;

template <class Range>
concept ByteRange = std::ranges::contiguous_range<Range> &&
                    sizeof(std::ranges::range_value_t<Range>) == 1;

// Room for a batch's answers: any range of bools or bytes. Each becomes 0 or 1.
class Hits : public std::span<bool> {
 public:
  Hits() = default;
  Hits(bool* hits, std::size_t size) : std::span<bool>(hits, size) {}
  // NOLINTBEGIN(google-explicit-constructor,bugprone-forwarding-reference-overload): a view.
  template <ByteRange Range>
  Hits(Range&& bytes)
      : std::span<bool>(reinterpret_cast<bool*>(std::ranges::data(bytes)),
                        std::ranges::size(bytes)) {}
  // NOLINTEND(google-explicit-constructor,bugprone-forwarding-reference-overload)
};

// A borrowed batch of keys. An integer is the same key at any width, and the same key as its
// decimal text. Text that is blank under the key rule is no key, as a blank line is none.
class Keys {
 public:
  enum class Form : std::uint8_t {
    unsigned_integers,
    signed_integers,
    views,
    strings,
    packed,  // Key i is the bytes from offset i up to offset i + 1, as in Apache Arrow.
    arrow_views,
  };

  // NOLINTBEGIN(google-explicit-constructor): a view, like std::span.
  template <std::ranges::contiguous_range Range>
  requires BatchElement<std::ranges::range_value_t<Range>> Keys(const Range& keys)
      : Keys(std::ranges::data(keys), std::ranges::size(keys)) {}
  // NOLINTEND(google-explicit-constructor)

  // Each element is one key, even if it is a single byte.
  template <std::ranges::contiguous_range Range>
  requires IntegerKey<std::ranges::range_value_t<Range>>
  static Keys integers(const Range& keys) {
    return {std::ranges::data(keys), std::ranges::size(keys)};
  }

  // `offsets` has one more element than there are keys, and never falls.
  template <IntegerKey Offset>
  requires(sizeof(Offset) >= 4) Keys(const char* bytes, std::span<const Offset> offsets)
      : data_(offsets.data()),
        bytes_(bytes),
        size_(offsets.empty() ? 0 : offsets.size() - 1),
        width_(sizeof(Offset)),
        form_(Form::packed) {}

  // Apache Arrow's string or binary views, of 16 bytes each, and the buffers that they point into.
  static Keys arrow_views(const void* views, std::size_t count, const void* const* buffers) {
    Keys keys(static_cast<const std::string_view*>(views), count);
    keys.bytes_ = reinterpret_cast<const char*>(buffers);
    keys.width_ = 16;
    keys.form_ = Form::arrow_views;
    return keys;
  }

  std::size_t size() const { return size_; }
  Form form() const { return form_; }
  bool holds_integers() const { return form_ <= Form::signed_integers; }
  // The elements, or the offsets of packed keys; each takes width() bytes.
  const void* data() const { return data_; }
  std::size_t width() const { return width_; }
  const char* packed_bytes() const { return bytes_; }

  Keys slice(std::size_t first, std::size_t count) const {
    Keys part = *this;
    part.data_ = static_cast<const char*>(data_) + first * width_;
    part.size_ = count;
    return part;
  }

 private:
  template <class T>
  Keys(const T* keys, std::size_t count)
      : data_(keys), size_(count), width_(sizeof(T)), form_(form_of<T>()) {}

  template <class T>
  static constexpr Form form_of() {
    if constexpr (IntegerKey<T>) {
      return std::is_signed_v<T> ? Form::signed_integers : Form::unsigned_integers;
    } else {
      return std::same_as<T, std::string> ? Form::strings : Form::views;
    }
  }

  const void* data_;
  const char* bytes_ = nullptr;
  std::size_t size_;
  std::uint8_t width_;
  Form form_;
};

// One key: an integer or a borrowed string.
class Key {
 public:
  // NOLINTBEGIN(google-explicit-constructor): contains(42) and contains("x") are the point.
  template <IntegerKey T>
  Key(T value) : number_(static_cast<std::uint64_t>(value)), form_(Form::unsigned_integers) {
    if constexpr (std::is_signed_v<T>) {
      if (value < 0) form_ = Form::signed_integers;
    }
  }
  template <std::convertible_to<std::string_view> T>
  Key(const T& text) : text_(text), form_(Form::views) {}
  template <std::convertible_to<std::u8string_view> T>
  Key(const T& text) : Key(bytes(std::u8string_view(text))) {}
  // NOLINTEND(google-explicit-constructor)

  // All the bytes as one key, such as a raw digest under the key rule `bytes`.
  template <ByteRange Range>
  static Key bytes(const Range& key) {
    return std::string_view(reinterpret_cast<const char*>(std::ranges::data(key)),
                            std::ranges::size(key));
  }

  bool is_text() const { return form_ == Form::views; }
  bool is_negative() const { return form_ == Form::signed_integers; }
  std::string_view text() const { return text_; }
  std::uint64_t bits() const { return number_; }  // Two's complement.

  // A batch of one, valid as long as this object.
  Keys batch() const {
    if (is_text()) return std::span(&text_, 1);
    if (is_negative()) return std::span(reinterpret_cast<const std::int64_t*>(&number_), 1);
    return std::span(&number_, 1);
  }

 private:
  using Form = Keys::Form;

  std::string_view text_;
  std::uint64_t number_ = 0;
  Form form_;
};

}  // namespace bitsieve
