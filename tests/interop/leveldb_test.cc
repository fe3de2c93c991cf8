// Against LevelDB itself.
#include <bitsieve/leveldb_policy.h>
#include <leveldb/db.h>

#include <random>

#include "support.h"

namespace bitsieve {
namespace {

using Policy = std::unique_ptr<const leveldb::FilterPolicy>;

// Any bytes, and every length of tail.
std::vector<std::string> random_keys(size_t count) {
  std::mt19937_64 random(count);
  std::vector<std::string> keys(count);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < i % 23; ++j) keys[i] += static_cast<char>(random());
  }
  return keys;
}

std::string filter_of(const leveldb::FilterPolicy& policy, std::span<const std::string> keys) {
  const std::vector<leveldb::Slice> slices(keys.begin(), keys.end());
  std::string filter = "kept";
  policy.CreateFilter(slices.data(), static_cast<int>(slices.size()), &filter);
  return filter.substr(4);
}

TEST(LevelDb, FiltersAndAnswersAreTheSame) {
  const std::vector<std::string> keys = random_keys(6000);
  for (const int bits : {0, 1, 3, 10, 50}) {
    for (const size_t held : {0, 1, 7, 3000}) {
      const Policy theirs(leveldb::NewBloomFilterPolicy(bits));
      const std::string filter = filter_of(*theirs, std::span(keys).first(held));
      ASSERT_EQ(filter_of(LevelDbPolicy(bits), std::span(keys).first(held)), filter);
      const Scratch dir;
      write_file(dir / "theirs", filter);
      import_file(Format::leveldb, dir / "theirs", dir / "f");
      const Filter imported = Filter::open(dir / "f");
      for (int pass = 0; pass < 2; ++pass) {  // Before and after all pages are checked.
        const std::vector<u8> hits = answers(imported, keys);
        for (size_t i = 0; i < keys.size(); ++i) {
          ASSERT_EQ(hits[i] != 0, theirs->KeyMayMatch(keys[i], filter));
          ASSERT_EQ(hits[i] != 0, leveldb_key_may_match(keys[i], filter));
        }
      }
      export_file(Format::leveldb, dir / "f", dir / "back");
      ASSERT_EQ(read_file(dir / "back"), filter);
    }
  }
  for (const std::string odd : {"", "\6", "ab\x1f"}) {
    EXPECT_EQ(leveldb_key_may_match("x", odd),
              Policy(leveldb::NewBloomFilterPolicy(10))->KeyMayMatch("x", odd));
  }
}

TEST(LevelDb, TakesAFilterBuiltHereAtItsRate) {
  const Scratch dir;
  const std::vector<std::string> keys = random_keys(200'000);
  build(dir / "f", std::span(keys).first(50'000), Classic{.fpr = 0.01}, {.hash = Hash::leveldb});
  export_file(Format::leveldb, dir / "f", dir / "out");
  const std::string filter = read_file(dir / "out");
  const Policy theirs(leveldb::NewBloomFilterPolicy(10));
  u64 strangers = 0;
  u64 false_hits = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    const bool hit = theirs->KeyMayMatch(keys[i], filter);
    ASSERT_TRUE(hit || i >= 50'000);
    if (i < 50'000 || keys[i].size() < 5) continue;
    ++strangers;
    false_hits += hit ? 1 : 0;
  }
  EXPECT_LE(false_hits, binomial_bound(0.01, strangers));
}

TEST(LevelDb, EachPolicyReadsTheOthersDatabase) {
  const Policy theirs(leveldb::NewBloomFilterPolicy(10));
  const LevelDbPolicy ours(10);
  const std::vector<std::string> keys = random_keys(5000);
  for (const bool we_write : {false, true}) {
    const Scratch dir;
    const auto open = [&](bool with_ours) {
      leveldb::Options options;
      options.create_if_missing = true;
      options.filter_policy = with_ours ? &ours : theirs.get();
      leveldb::DB* db = nullptr;
      EXPECT_TRUE(leveldb::DB::Open(options, dir / "db", &db).ok());
      return std::unique_ptr<leveldb::DB>(db);
    };
    auto db = open(we_write);
    for (const std::string& key : keys) db->Put({}, key, key + "!");
    db->CompactRange(nullptr, nullptr);
    db = nullptr;
    db = open(!we_write);
    std::string value;
    for (const std::string& key : keys) {
      ASSERT_TRUE(db->Get({}, key, &value).ok() && value == key + "!");
      ASSERT_TRUE(db->Get({}, key + "not in the database", &value).IsNotFound());
    }
  }
  EXPECT_STREQ(ours.Name(), theirs->Name());
}

}  // namespace
}  // namespace bitsieve
