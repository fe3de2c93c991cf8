// Lookups and inserts beside Boost.Bloom: bench_bloom KEYS RATE, or bench_bloom classic.
#include <sys/mman.h>

#include <cstring>
#include <thread>

#include "boost_peer.h"

namespace bench {
namespace {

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
  const auto one_by_one = [&](const bitsieve::Filter& from, std::size_t first, std::size_t count) {
    std::ranges::transform(keys.subspan(first, count), &hits[first],
                           [&](const Key& key) { return from.contains(key); });
  };
  const auto single = [&] { one_by_one(filter, 0, kQueries); };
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
  const auto following = bitsieve::Filter::open(kFile, {.follow = true});
  const auto in_halves = [&](const bitsieve::Filter& from) {
    const std::jthread other([&] { one_by_one(from, 0, kQueries / 2); });
    one_by_one(from, kQueries / 2, kQueries / 2);
  };
  report(label + " follow", race(kQueries, {[&] { one_by_one(following, 0, kQueries); }, single}));
  report(label + " follow-on-two",
         race(kQueries, {[&] { in_halves(following); }, [&] { in_halves(filter); }}));
  report(label + " bits",
         {8 * static_cast<double>(info.file_bytes) / static_cast<double>(work.held),
          peer.bits_per_key});
  const bitsieve::Bloom sized{.capacity = work.held, .fpr = work.fpr};
  report(label + " insert",
         race(work.held,
              {[&] { build<Key>(work, shape); }, peer.insert, [&] { build<Key>(work, sized, 2); }},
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
