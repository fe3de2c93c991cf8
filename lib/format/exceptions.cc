#include "format/exceptions.h"

#include <algorithm>

#include "base/message.h"
#include "hash/hash.h"

namespace bitsieve {

Exceptions::Exceptions(std::vector<std::string> keys) : keys_(std::move(keys)) {
  std::ranges::sort(keys_);
  keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
  maybe_.resize(64 * keys_.size());
  for (const std::string& key : keys_) maybe_[scale(hash_bytes(key, 0), maybe_.size())] = true;
}

Exceptions Exceptions::decode(std::string_view blob, u64 count) {
  std::vector<std::string> keys;
  while (blob.size() >= 4 && load<u32>(blob.data()) <= blob.size() - 4) {
    const std::string_view key = blob.substr(4, load<u32>(blob.data()));
    if (!keys.empty() && key <= keys.back()) break;
    keys.emplace_back(key);
    blob.remove_prefix(4 + key.size());
  }
  if (!blob.empty() || keys.size() != count) {
    fail(ErrorCode::damaged, "the list of exceptions is malformed");
  }
  return Exceptions(std::move(keys));
}

std::string Exceptions::stored_form(const KeyView& keys, size_t i) {
  if (keys.bytes != nullptr) return std::string(keys.bytes[i]);
  const auto bytes = big_endian(keys.value(i));
  return {bytes.begin(), bytes.end()};
}

std::string Exceptions::encode() const {
  std::string blob;
  for (const std::string& key : keys_) {
    blob.append(4, '\0');
    store(blob.data() + blob.size() - 4, static_cast<u32>(key.size()));
    blob += key;
  }
  return blob;
}

bool Exceptions::contains(std::string_view stored) const {
  return !empty() && maybe_[scale(hash_bytes(stored, 0), maybe_.size())] &&
         std::binary_search(keys_.begin(), keys_.end(), stored);
}

bool Exceptions::contains(const KeyView& keys, size_t i) const {
  if (keys.bytes != nullptr) return contains(keys.bytes[i]);
  const auto bytes = big_endian(keys.value(i));
  return contains({bytes.data(), bytes.size()});
}

void Exceptions::cut_out(Interval values, const std::function<void(const Interval&)>& take) const {
  auto next = std::ranges::lower_bound(keys_, values.first, {}, from_big_endian);
  for (; next != keys_.end() && from_big_endian(*next) <= values.last; ++next) {
    const u128 excepted = from_big_endian(*next);
    if (excepted > values.first) take({values.first, excepted - 1});
    if (excepted == values.last) return;
    values.first = excepted + 1;
  }
  take(values);
}

}  // namespace bitsieve
