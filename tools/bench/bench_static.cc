// The `static` kind beside its peers: bench_static boost|fuse|build|chart KEYS RATE.
#include <binaryfusefilter.h>

#include "boost_peer.h"

namespace bench {
namespace {

template <class Filter, auto kAllocate, auto kPopulate, auto kContains, auto kFree>
class Fuse {
 public:
  explicit Fuse(std::vector<u64>& keys) {
    if (!kAllocate(keys.size(), filter_.get()) ||
        !kPopulate(keys.data(), keys.size(), filter_.get()))
      throw std::runtime_error("binary fuse failed");
  }
  bool contains(u64 key) const { return kContains(key, filter_.get()); }
  u64 bytes() const { return filter_->ArrayLength * sizeof *filter_->Fingerprints; }

 private:
  std::shared_ptr<Filter> filter_{new Filter{}, [](Filter* filter) {
                                    kFree(filter);
                                    delete filter;
                                  }};
};

using Fuse8 = Fuse<binary_fuse8_t, binary_fuse8_allocate, binary_fuse8_populate,
                   binary_fuse8_contain, binary_fuse8_free>;
using Fuse16 = Fuse<binary_fuse16_t, binary_fuse16_allocate, binary_fuse16_populate,
                    binary_fuse16_contain, binary_fuse16_free>;

std::vector<u64> held_keys(const Workload& work) {
  std::vector<u64> keys(work.held);
  for (u64 i = 0; i < work.held; ++i) keys[i] = key_of(i);
  return keys;
}

std::function<void()> in_a_batch(const Workload& work, const bitsieve::Filter& filter) {
  return [&] { filter.contains(work.numbers, work.hits.all()); };
}

template <class Filter>
std::function<void()> key_by_key(const Workload& work, const Filter& filter) {
  return [&] {
    std::ranges::transform(work.numbers, work.hits.all().begin(),
                           [&](u64 key) { return filter.contains(key); });
  };
}

std::vector<double> contest(const Workload& work,
                            const std::vector<std::function<void()>>& contenders) {
  for (const auto& contender : contenders) {
    std::ranges::fill(work.hits.all(), false);
    contender();
    work.hits.check();
  }
  return race(kQueries, contenders);
}

// Boost may take the same room as it does beside `bloom`.
void beside_boost(const Workload& work) {
  build<u64>(work, bitsieve::Static{.fpr = work.fpr});
  const auto filter = bitsieve::Filter::open(kFile);
  const u64 room = bitsieve::plan(bitsieve::Bloom{work.held, work.fpr}).file_bytes;
  const Peer peer = best_peer<u64>(work, 1.15 * 8 * static_cast<double>(room));
  report("batch", contest(work, {in_a_batch(work, filter), peer.bulk}));
}

template <class Theirs>
void beside_fuse(const Workload& work, bool builds) {
  std::vector<u64> keys = held_keys(work);
  const auto ours = [&] {
    bitsieve::Builder builder(kFile, bitsieve::Static{.fpr = work.fpr},
                              {.key = bitsieve::KeyRule::integer, .threads = 2});
    builder.add(keys);
    builder.commit();
  };
  if (builds) return report("build", race(work.held, {ours, [&] { const Theirs fresh(keys); }}, 3));
  ours();
  const auto filter = bitsieve::Filter::open(kFile);
  const Theirs theirs(keys);
  report("lookups", contest(work, {in_a_batch(work, filter), key_by_key(work, filter),
                                   key_by_key(work, theirs)}));
}

// The bits and the nanoseconds a key of each, in its quickest way.
void chart(const Workload& work) {
  const auto bits = [&](u64 bytes) {
    return 8 * static_cast<double>(bytes) / static_cast<double>(work.held);
  };
  const double bloom_bits = bits(build<u64>(work, bitsieve::Bloom{.fpr = work.fpr}, 2).file_bytes);
  const auto bloom = bitsieve::Filter::open(kFile);
  const double ribbon_bits =
      bits(build<u64>(work, bitsieve::Static{.fpr = work.fpr}, 2).file_bytes);
  const auto ribbon = bitsieve::Filter::open(kFile);
  const Peer boost = best_peer<u64>(work, 1.15 * bloom_bits * static_cast<double>(work.held));
  std::vector<u64> keys = held_keys(work);
  const Fuse16 fuse(keys);
  const std::vector<double> times = contest(
      work,
      {in_a_batch(work, ribbon), in_a_batch(work, bloom), boost.bulk, key_by_key(work, fuse)});
  report("Bitsieve static", {ribbon_bits, times[0]});
  report("Bitsieve bloom", {bloom_bits, times[1]});
  report("Boost.Bloom", {boost.bits_per_key, times[2]});
  report("Binary fuse, which has no batch call", {bits(fuse.bytes()), times[3]});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, [](const std::vector<std::string>& args) {
    const bench::Workload work{static_cast<bench::u64>(std::stod(args.at(1))),
                               std::stod(args.at(2))};
    if (args[0] == "boost") return bench::beside_boost(work);
    if (args[0] == "chart") return bench::chart(work);
    (work.fpr > 1e-3 ? bench::beside_fuse<bench::Fuse8>
                     : bench::beside_fuse<bench::Fuse16>)(work, args[0] == "build");
  });
}
