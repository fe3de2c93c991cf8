// A workload, and Boost.Bloom at its best on it.
#pragma once

#include <boost/bloom.hpp>

#include "timing.h"

namespace bench {

namespace bloom = boost::bloom;

inline constexpr const char* kFile = "bench.bsf";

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
bitsieve::Info build(const Workload& work, const bitsieve::Shape& shape, unsigned threads = 1) {
  bitsieve::Builder builder(
      kFile, shape,
      {.key = std::is_integral_v<Key> ? bitsieve::KeyRule::integer : bitsieve::KeyRule::bytes,
       .threads = threads});
  add_all<Key>(work.held, [&](const auto& keys) { builder.add(keys); });
  return builder.commit();
}

}  // namespace bench
