// Lookups and inserts beside Boost.Bloom: bench_bloom KEYS RATE, or bench_bloom classic.
#include <sys/mman.h>

#include <boost/bloom.hpp>
#include <cstring>
#include <thread>

#include "timing.h"

namespace bench {
namespace {

namespace bloom = boost::bloom;

constexpr const char* kFile = "bench.bsf";

struct Workload {
  u64 held;
  double fpr;
  std::vector<u64> numbers = queries_for(held);
  Strings strings{numbers};
  Hits hits = {};
};

// One of Boost's filters, filled.
struct Peer {
  std::string name;
  double bits_per_key = 0;
  std::function<void()> bulk;
  std::function<void()> single;
  std::function<void()> insert;
};

template <class Key>
const std::vector<Key>& queries(const Workload& work) {
  if constexpr (std::is_integral_v<Key>) {
    return work.numbers;
  } else {
    return work.strings.views();
  }
}

template <class Key, class Add>
void add_all(u64 held, Add add) {
  each_block(held, [&](const std::vector<u64>& keys) {
    if constexpr (std::is_integral_v<Key>) {
      add(keys);
    } else {
      add(Strings(keys).views());
    }
  });
}

template <class Filter>
Peer make_peer(const std::string& name, const Workload& work) {
  using Key = typename Filter::value_type;
  const auto fill = [&work](Filter& filter) {
    add_all<Key>(work.held, [&](const auto& keys) { filter.insert(keys.begin(), keys.end()); });
  };
  const auto filter = std::make_shared<Filter>(work.held, work.fpr);
  fill(*filter);
  const std::vector<Key>& keys = queries<Key>(work);
  bool* const hits = work.hits.all().data();
  return {name, static_cast<double>(filter->capacity()) / static_cast<double>(work.held),
          [=, &keys] {
            filter->may_contain(keys.begin(), keys.end(),
                                [out = hits](const Key&, bool hit) mutable { *out++ = hit; });
          },
          [=, &keys] {
            std::ranges::transform(
                keys, hits, [&one = *filter](const Key& key) { return one.may_contain(key); });
          },
          [=, &work] {
            Filter fresh(work.held, work.fpr);
            fill(fresh);
          }};
}

// The fastest of Boost's shapes that meet the rate within this size.
template <class Key>
Peer best_peer(const Workload& work, double most_bits) {
  Peer best;
  const auto consider = [&]<std::size_t kBlocks, class Block, std::size_t kStride>(
                            const char* name) {
    using Filter = bloom::filter<Key, kBlocks, Block, kStride>;
    if (static_cast<double>(Filter::capacity_for(work.held, work.fpr)) > most_bits) return;
    // A shape that is far behind in the cache does not catch up in memory, and takes long to fill.
    static const Workload kSmall{100'000, work.fpr};
    static const double kPace = race(
        1, {make_peer<bloom::filter<Key, 1, bloom::fast_multiblock64<8>>>("", kSmall).bulk}, 1)[0];
    if (best.bulk && race(1, {make_peer<Filter>(name, kSmall).bulk}, 1)[0] > 2 * kPace) return;
    Peer peer = make_peer<Filter>(name, work);
    const std::vector<double> times =
        best.bulk ? race(1, {peer.bulk, best.bulk}, 3) : std::vector{0.0, 1.0};
    if (times[0] < times[1]) best = std::move(peer);
  };
  consider.template operator()<1, bloom::fast_multiblock32<8>, 0>("fast_multiblock32<8>");
  consider.template operator()<1, bloom::fast_multiblock64<8>, 0>("fast_multiblock64<8>");
  consider.template operator()<1, bloom::fast_multiblock32<16>, 0>("fast_multiblock32<16>");
  consider.template operator()<2, bloom::fast_multiblock32<8>, 0>("2 x fast_multiblock32<8>");
  consider.template operator()<1, bloom::fast_multiblock32<6>, 0>("fast_multiblock32<6>");
  consider.template operator()<1, bloom::fast_multiblock32<13>, 1>(
      "fast_multiblock32<13>, stride 1");
  consider.template operator()<1, bloom::block<u64, 5>, 1>("block<u64, 5>, stride 1");
  consider.template operator()<1, bloom::multiblock<u64, 8>, 0>("multiblock<u64, 8>");
  return best;
}

template <class Key>
bitsieve::Info build(const Workload& work, const bitsieve::Shape& shape) {
  bitsieve::Builder builder(
      kFile, shape,
      {.key = std::is_integral_v<Key> ? bitsieve::KeyRule::integer : bitsieve::KeyRule::bytes,
       .threads = 1});
  add_all<Key>(work.held, [&](const auto& keys) { builder.add(keys); });
  return builder.commit();
}

// What this machine needs to fetch so many random cache lines a key, and do nothing with them.
std::function<void()> bare_fetches(u64 bytes, double lines_per_key) {
  const std::size_t size = (bytes >> 21 << 21) + (1 << 21);
  const std::shared_ptr<char> memory(
      static_cast<char*>(
          ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
      [size](char* at) { ::munmap(at, size); });
  ::madvise(memory.get(), size, MADV_HUGEPAGE);
  std::memset(memory.get(), 1, size);
  std::vector<std::uint32_t> lines(static_cast<std::size_t>(lines_per_key * kQueries));
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i] = key_of(key_of(i)) % (bytes / 64);
  return [=] {
    u64 sum = 0;
    for (std::size_t i = 0; i + 32 < lines.size(); ++i) {
      __builtin_prefetch(memory.get() + u64{64} * lines[i + 32]);
      sum += static_cast<unsigned char>(memory.get()[u64{64} * lines[i]]);
    }
    asm volatile("" : : "r"(sum));
  };
}

template <class Key>
void contest(const Workload& work, const std::string& label) {
  const bitsieve::Bloom shape{.fpr = work.fpr};
  const bitsieve::Info info = build<Key>(work, shape);
  const auto filter = bitsieve::Filter::open(kFile);
  const Peer peer = best_peer<Key>(work, 1.15 * 8 * static_cast<double>(info.file_bytes));
  const std::span<const Key> keys(queries<Key>(work));
  const std::span<bool> hits = work.hits.all();
  const auto ours = [&] { filter.contains(keys, hits); };
  const auto two_threads = [&] {
    const std::jthread other(
        [&] { filter.contains(keys.first(kQueries / 2), hits.first(kQueries / 2)); });
    filter.contains(keys.last(kQueries / 2), hits.last(kQueries / 2));
  };
  const auto single = [&] {
    std::ranges::transform(keys, hits.begin(),
                           [&](const Key& key) { return filter.contains(key); });
  };
  for (const auto& contender :
       std::vector<std::function<void()>>{ours, two_threads, single, peer.bulk, peer.single}) {
    std::ranges::fill(hits, false);
    contender();
    work.hits.check();
  }
  report(label + " batch " + peer.name,
         race(kQueries,
              {ours, peer.bulk, two_threads, bare_fetches(info.m / 8, (info.k + 8) / 16.0)}));
  report(label + " single", race(kQueries, {single, peer.single}, 3));
  if (!std::is_integral_v<Key>) return;
  report(label + " bits",
         {8 * static_cast<double>(info.file_bytes) / static_cast<double>(work.held),
          peer.bits_per_key});
  report(label + " insert", race(work.held, {[&] { build<Key>(work, shape); }, peer.insert},
                                 work.held > 100'000'000 ? 1 : 3));
}

void classic() {
  const Workload work{10'000'000, 1e-4};
  build<u64>(work, bitsieve::Classic{.fpr = work.fpr});
  const auto filter = bitsieve::Filter::open(kFile);
  const Peer peer = make_peer<bloom::filter<u64, 13>>("", work);
  report("classic", race(kQueries, {[&] { filter.contains(work.numbers, work.hits.all()); },
                                    peer.bulk, bare_fetches(filter.info().m / 8, 7.5)}));
  work.hits.check();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, [](const std::vector<std::string>& args) {
    if (args.at(0) == "classic") return bench::classic();
    const bench::Workload work{static_cast<bench::u64>(std::stod(args.at(0))),
                               std::stod(args.at(1))};
    bench::contest<bench::u64>(work, "integers");
    bench::contest<std::string_view>(work, "strings");
  });
}
