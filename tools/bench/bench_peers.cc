// Lookups beside LevelDB's own filter, and exact sets beside CRoaring.
#include <leveldb/filter_policy.h>
#include <leveldb/slice.h>
#include <roaring/roaring.h>
#include <roaring/roaring64.h>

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

// A `ranges` file, and CRoaring's bitmap of the same width.
class SparseSet {
 public:
  SparseSet(const char* file, std::vector<u64> values, unsigned bits) : wide_(bits > 32) {
    bitsieve::Builder builder(file, bitsieve::Ranges{});
    builder.add(values);
    info = builder.commit();
    ours = bitsieve::Filter::open(file);
    std::ranges::sort(values);
    if (wide_) roaring64_bitmap_add_many(theirs64_.get(), values.size(), values.data());
    for (std::size_t i = 0; !wide_ && i < values.size(); ++i)
      roaring_bitmap_add(theirs_.get(), values[i]);
    roaring_bitmap_run_optimize(theirs_.get());
    roaring64_bitmap_run_optimize(theirs64_.get());
  }

  u64 their_bytes() const {
    return wide_ ? roaring64_bitmap_portable_size_in_bytes(theirs64_.get())
                 : roaring_bitmap_portable_size_in_bytes(theirs_.get());
  }
  bool they_hold(u64 value) const {
    return wide_ ? roaring64_bitmap_contains(theirs64_.get(), value)
                 : roaring_bitmap_contains(theirs_.get(), value);
  }
  u64 they_share(const SparseSet& other) const {
    return wide_ ? roaring64_bitmap_and_cardinality(theirs64_.get(), other.theirs64_.get())
                 : roaring_bitmap_and_cardinality(theirs_.get(), other.theirs_.get());
  }

  bitsieve::Info info;
  std::optional<bitsieve::Filter> ours;

 private:
  bool wide_;
  std::shared_ptr<roaring_bitmap_t> theirs_{roaring_bitmap_create(), roaring_bitmap_free};
  std::shared_ptr<roaring64_bitmap_t> theirs64_{roaring64_bitmap_create(), roaring64_bitmap_free};
};

// With a `cluster` above 1, so many values at a time lie within 2^16 of each other.
std::vector<u64> sparse_values(u64 first, u64 count, unsigned bits, u64 cluster) {
  std::vector<u64> values(count);
  for (u64 i = 0; i < count; ++i) {
    const u64 start = key_of(key_of((first + i) / cluster)) >> (64 - bits);
    values[i] = start ^ (cluster == 1 ? 0 : key_of(key_of(~(first + i))) >> 48);
  }
  return values;
}

void sparse_sets(u64 count, unsigned bits, u64 cluster, bool only_size) {
  const SparseSet a("a.bsf", sparse_values(0, count, bits, cluster), bits);
  report("bytes", {static_cast<double>(a.info.file_bytes),
                   static_cast<double>(a.info.limit_bytes.value_or(0)),
                   static_cast<double>(a.their_bytes())});
  if (only_size) return;
  std::vector<u64> queries(kQueries);
  for (std::size_t i = 0; i < kQueries; ++i)
    queries[i] = key_of(key_of(key_of(key_of(i)) % (2 * count))) >> (64 - bits);
  const std::array<Hits, 2> hits;
  report("membership", race(kQueries,
                            {[&] { a.ours->contains(queries, hits[0].all()); },
                             [&] {
                               std::ranges::transform(
                                   queries, hits[1].all().begin(),
                                   [&](u64 value) { return a.they_hold(value); });
                             }},
                            3));
  if (!std::ranges::equal(hits[0].all(), hits[1].all())) throw std::runtime_error("wrong answers");
  // CRoaring takes some 100 bytes for each such value, so a second set would not fit in memory.
  if (bits > 32 && count > 50'000'000) return;
  const SparseSet b("b.bsf", sparse_values(count - count / 10, count, bits, cluster), bits);
  const auto alone = bitsieve::Filter::open("a.bsf", {.resources = {.threads = 1}});
  std::array<u64, 3> counts{};
  report("intersection", race(1'000'000,
                              {[&] { counts[0] = compare(*a.ours, *b.ours).both.value; },
                               [&] { counts[1] = a.they_share(b); },
                               [&] { counts[2] = compare(alone, *b.ours).both.value; }},
                              count > 1'000'000 ? 3 : 21));
  if (counts[0] != counts[1]) throw std::runtime_error("wrong count");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, [](const std::vector<std::string>& args) {
    if (args.at(0) == "leveldb") bench::leveldb_filter();
    if (args.at(0) == "imported") bench::imported("imported", {});
    if (args.at(0) == "roaring") bench::dense_sets(std::stoi(args.at(1)));
    if (args.at(0) == "sparse" || args.at(0) == "size")
      bench::sparse_sets(static_cast<bench::u64>(std::stod(args.at(1))), std::stoi(args.at(2)),
                         std::stoi(args.at(3)), args[0] == "size");
  });
}
