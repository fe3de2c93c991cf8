// Lookups beside LevelDB's own filter, and exact sets beside CRoaring.
#include <leveldb/filter_policy.h>
#include <leveldb/slice.h>
#include <roaring/roaring.h>

#include <fstream>

#include "timing.h"

namespace bench {
namespace {

constexpr u64 kHeld = 10'000'000;

std::vector<u64> held_keys() {
  std::vector<u64> all;
  each_block(kHeld, [&](const std::vector<u64>& keys) {
    all.insert(all.end(), keys.begin(), keys.end());
  });
  return all;
}

// Beside the peer if there is one. GuavaBench.java times the same keys on the same filter.
void imported(const std::string& label,
              const std::function<void(const Strings&, const Hits&)>& peer) {
  const Strings queries(queries_for(kHeld));
  const Hits hits;
  const auto filter = bitsieve::Filter::open("imported.bsf");
  std::vector<std::function<void()>> contenders = {
      [&] { filter.contains(queries.views(), hits.all()); }};
  if (peer) contenders.emplace_back([&] { peer(queries, hits); });
  for (const auto& contender : contenders) {
    contender();
    hits.check();
  }
  report(label, race(kQueries, contenders));
}

void leveldb_filter() {
  const std::unique_ptr<const leveldb::FilterPolicy> policy(leveldb::NewBloomFilterPolicy(10));
  const Strings held(held_keys());
  std::vector<leveldb::Slice> slices;
  for (const std::string_view key : held.views()) slices.emplace_back(key.data(), key.size());
  std::string bits;
  policy->CreateFilter(slices.data(), static_cast<int>(slices.size()), &bits);
  std::ofstream("filter.leveldb") << bits;
  import_file(bitsieve::Format::leveldb, "filter.leveldb", "imported.bsf");
  imported("leveldb", [&](const Strings& queries, const Hits& hits) {
    std::ranges::transform(queries.views(), hits.all().begin(), [&](std::string_view key) {
      return policy->KeyMayMatch({key.data(), key.size()}, bits);
    });
  });
}

struct DenseSet {
  // Every other value, at random, below 2^bits.
  DenseSet(const char* file, unsigned bits, u64 seed) {
    bitsieve::Builder builder(file, bitsieve::Bitmap{}, {.key = bitsieve::KeyRule::integer});
    std::mt19937_64 random(seed);
    std::vector<std::uint32_t> values;
    for (u64 start = 0; start >> bits == 0; start += 64) {
      for (u64 word = random(); word != 0; word &= word - 1)
        values.push_back(start + std::countr_zero(word));
      if ((start + 64) % (1 << 20) != 0) continue;
      builder.add(values);
      roaring_bitmap_add_many(theirs.get(), values.size(), values.data());
      values.clear();
    }
    builder.commit();
    ours = bitsieve::Filter::open(file, {.resources = {.threads = 1}});
  }

  std::optional<bitsieve::Filter> ours;
  std::shared_ptr<roaring_bitmap_t> theirs{roaring_bitmap_create(), roaring_bitmap_free};
};

void dense_sets(unsigned bits) {
  const DenseSet a("a.bsf", bits, 1);
  const DenseSet b("b.bsf", bits, 2);
  std::vector<std::uint32_t> queries(kQueries);
  for (std::size_t i = 0; i < kQueries; ++i) queries[i] = key_of(key_of(i)) >> (64 - bits);
  const Hits hits;
  const auto ours = [&] { a.ours->contains(queries, hits.all()); };
  const auto theirs = [&] {
    std::ranges::transform(queries, hits.all().begin(), [&](std::uint32_t value) {
      return roaring_bitmap_contains(a.theirs.get(), value);
    });
  };
  const std::string size = " 2^" + std::to_string(bits);
  report("membership" + size, race(kQueries, {theirs, ours}));
  hits.check();
  std::array<u64, 2> counts{};
  report("intersection" + size,
         race(1'000'000,
              {[&] { counts[0] = roaring_bitmap_and_cardinality(a.theirs.get(), b.theirs.get()); },
               [&] { counts[1] = compare(*a.ours, *b.ours).both.value; }}));
  if (counts[0] != counts[1]) throw std::runtime_error("wrong count");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, [](const std::vector<std::string>& args) {
    if (args.at(0) == "leveldb") bench::leveldb_filter();
    if (args.at(0) == "imported") bench::imported("imported", {});
    if (args.at(0) == "roaring") bench::dense_sets(std::stoi(args.at(1)));
  });
}
