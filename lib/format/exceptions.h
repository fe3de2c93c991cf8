#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "format/values.h"

namespace bitsieve {

inline constexpr u64 kMaxExceptionBytes = 16 * kMiB;

// The keys that a file must report absent. They are compared whole, never by hash alone.
class Exceptions {
 public:
  Exceptions() = default;
  // Takes keys in their stored form, in any order.
  explicit Exceptions(std::vector<std::string> keys);
  // Throws ErrorCode::damaged.
  static Exceptions decode(std::string_view blob, u64 count);

  // A byte string is stored as it is, and a value as 16 big-endian bytes.
  static std::string stored_form(const KeyView& keys, size_t i);

  std::string encode() const;
  // In byte order, which for values is their own.
  const std::vector<std::string>& keys() const { return keys_; }
  bool empty() const { return keys_.empty(); }
  bool contains(const KeyView& keys, size_t i) const;
  // Passes on the parts of an interval of values that hold no exception.
  void cut_out(Interval values, const std::function<void(const Interval&)>& take) const;

 private:
  bool contains(std::string_view stored) const;

  std::vector<std::string> keys_;
  std::vector<bool> maybe_;  // By hash: most lookups end here.
};

}  // namespace bitsieve
