#include "format/exceptions.h"

#include <algorithm>
#include <utility>

#include "base/message.h"
#include "hash/hash.h"

namespace bitsieve {

ExceptionList::ExceptionList(std::string bytes, u64 count) : bytes_(std::move(bytes)) {
  size_t place = 0;
  for (size_t before = 0; bytes_.size() - place >= 4 && next(place) <= bytes_.size(); ++size_) {
    if (place != 0 && at(place) <= at(before)) break;
    before = std::exchange(place, next(place));
  }
  if (place != bytes_.size() || size_ != count)
    fail(ErrorCode::damaged, "the list of exceptions is malformed");
}

void ExceptionList::append(std::string_view key) {
  const size_t place = bytes_.size();
  if (place + 4 + key.size() > kMaxExceptionBytes) {
    fail(ErrorCode::invalid_argument,
         "a file takes at most {} of exceptions; take a large set out of an exact one with a merge "
         "by <op subtract>",
         size_text(kMaxExceptionBytes));
  }
  // Room that is never used costs nothing, and growing in steps would hold two copies.
  if (place > kMiB / 16) bytes_.reserve(kMaxExceptionBytes);
  bytes_.append(4, '\0') += key;
  store(&bytes_[place], static_cast<u32>(key.size()));
  ++size_;
}

void ExceptionList::append(u128 value) {
  append({big_endian(value).data(), sizeof value});
}

Exceptions::Exceptions(ExceptionList keys) : keys_(std::move(keys)) {
  order_.reserve(keys_.size());
  maybe_.resize(std::min(64 * keys_.size(), 16 * kMiB));
  for (size_t place = 0; place < keys_.bytes().size(); place = keys_.next(place)) {
    order_.push_back(place);
    maybe_[scale(hash_bytes(keys_.at(place), 0), maybe_.size())] = true;
  }
  if (!std::ranges::is_sorted(order_, {}, key_at())) std::ranges::sort(order_, {}, key_at());
  const auto same = [this](u32 a, u32 b) { return keys_.at(a) == keys_.at(b); };
  order_.erase(std::unique(order_.begin(), order_.end(), same), order_.end());
}

ExceptionList Exceptions::sorted() const {
  ExceptionList list;
  for (const u32 place : order_) list.append(keys_.at(place));
  return list;
}

ExceptionList Exceptions::sorted_with(ExceptionList more) const {
  if (more.size() == 0) return sorted();
  for (const u32 place : order_) more.append(keys_.at(place));
  return Exceptions(std::move(more)).sorted();
}

bool Exceptions::contains(std::string_view stored) const {
  return !empty() && maybe_[scale(hash_bytes(stored, 0), maybe_.size())] &&
         std::ranges::binary_search(order_, stored, {}, key_at());
}

bool Exceptions::contains(const KeyView& keys, size_t i) const {
  if (keys.bytes != nullptr) return contains(keys.bytes[i]);
  const auto bytes = big_endian(keys.value(i));
  return contains({bytes.data(), bytes.size()});
}

void Exceptions::cut_out(Interval values, const std::function<void(const Interval&)>& take) const {
  const auto value_at = [this](u32 place) { return from_big_endian(keys_.at(place)); };
  auto next = std::ranges::lower_bound(order_, values.first, {}, value_at);
  for (; next != order_.end() && value_at(*next) <= values.last; ++next) {
    const u128 excepted = value_at(*next);
    if (excepted > values.first) take({values.first, excepted - 1});
    if (excepted == values.last) return;
    values.first = excepted + 1;
  }
  take(values);
}

}  // namespace bitsieve
