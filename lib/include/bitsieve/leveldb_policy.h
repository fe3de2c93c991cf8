// Optional: it needs LevelDB's headers, and bitsieve.h leaves it out. A LevelDB that was built
// without RTTI, as by default, needs -fno-rtti in the file that includes this.
#pragma once

#include <bitsieve/interop.h>
#include <leveldb/filter_policy.h>
#include <leveldb/slice.h>

#include <string>
#include <string_view>
#include <vector>

namespace bitsieve {

// Interchangeable with leveldb::NewBloomFilterPolicy: each reads the other's databases.
class LevelDbPolicy final : public leveldb::FilterPolicy {
 public:
  explicit LevelDbPolicy(int bits_per_key) : bits_per_key_(bits_per_key) {}

  const char* Name() const override { return "leveldb.BuiltinBloomFilter2"; }

  void CreateFilter(const leveldb::Slice* keys, int n, std::string* dst) const override {
    std::vector<std::string_view> views;
    views.reserve(n);
    for (int i = 0; i < n; ++i) views.emplace_back(keys[i].data(), keys[i].size());
    leveldb_create_filter(views, bits_per_key_, *dst);
  }

  bool KeyMayMatch(const leveldb::Slice& key, const leveldb::Slice& filter) const override {
    return leveldb_key_may_match({key.data(), key.size()}, {filter.data(), filter.size()});
  }

 private:
  int bits_per_key_;
};

}  // namespace bitsieve
