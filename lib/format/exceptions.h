// The keys that a file must report absent. They are compared whole, never by hash alone.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "format/values.h"

namespace bitsieve {

inline constexpr u64 kMaxExceptionBytes = 16 * kMiB;

// Keys one after the other, each with its length, as a file has them. A byte string is stored as it
// is, and a value as 16 big-endian bytes.
class ExceptionList {
 public:
  ExceptionList() = default;
  // Of a file, and so in order. Throws ErrorCode::damaged.
  ExceptionList(std::string bytes, u64 count);

  // Throws beyond the limit.
  void append(std::string_view key);
  void append(u128 value);

  u64 size() const { return size_; }
  const std::string& bytes() const { return bytes_; }
  // A key's place is 0 for the first; next() of the last is the size of the bytes.
  std::string_view at(size_t place) const {
    return {&bytes_[place + 4], load<u32>(&bytes_[place])};
  }
  size_t next(size_t place) const { return place + 4 + at(place).size(); }

 private:
  std::string bytes_;
  u64 size_ = 0;
};

// As it is stored, an exception that holds for one list of a labelled file. No name has a zero.
inline std::string exception_for_list(std::string_view name, u16 list) {
  return std::string(name).append({'\0', static_cast<char>(list), static_cast<char>(list >> 8)});
}

// A list that can be searched.
class Exceptions {
 public:
  Exceptions() = default;
  // In any order, and with any repeats.
  explicit Exceptions(ExceptionList keys);

  // In byte order, which for values is their own.
  ExceptionList sorted() const;
  ExceptionList sorted_with(ExceptionList more) const;
  const ExceptionList& list() const { return keys_; }
  bool empty() const { return order_.empty(); }
  u64 memory() const { return keys_.bytes().size() + 4 * keys_.size() + maybe_.size() / 8; }

  bool contains(const KeyView& keys, size_t i) const;
  bool contains(std::string_view stored) const;
  // Passes on the parts of an interval of values that hold no exception.
  void cut_out(Interval values, const std::function<void(const Interval&)>& take) const;

 private:
  auto key_at() const {
    return [this](u32 place) { return keys_.at(place); };
  }

  ExceptionList keys_;
  std::vector<u32> order_;   // Places in the list.
  std::vector<bool> maybe_;  // By hash: most lookups end here.
};

}  // namespace bitsieve
