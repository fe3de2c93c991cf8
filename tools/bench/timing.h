// What the in-process benchmarks share. They print one result a line, as "label<TAB>number...".
#pragma once

#include <bitsieve/bitsieve.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace bench {

using u64 = std::uint64_t;

inline constexpr std::size_t kQueries = 1 << 22;
inline constexpr std::size_t kStringBytes = 30;

inline double seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The median nanoseconds an item of each contender. They take turns, after a round of warming up,
// so that a noisy moment hits all alike.
inline std::vector<double> race(std::size_t items,
                                const std::vector<std::function<void()>>& contenders,
                                int rounds = 7) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const double taken = seconds(contenders[i]);
      if (round != 0) times[i].push_back(taken);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    medians.push_back(each[each.size() / 2] * 1e9 / static_cast<double>(items));
  }
  return medians;
}

inline void report(const std::string& label, const std::vector<double>& numbers) {
  std::cout << label;
  for (const double number : numbers) std::cout << '\t' << number;
  std::cout << std::endl;
}

// Key number i. Different numbers give different keys.
inline u64 key_of(u64 i) {
  i = (i + 1) * 0x2545f4914f6cdd1d;
  return i ^ i >> 29;
}

// Half of them are among the first `held`.
inline std::vector<u64> queries_for(u64 held) {
  std::mt19937_64 random(held);
  std::vector<u64> keys(kQueries);
  for (u64& key : keys) key = key_of(random() % (2 * held));
  return keys;
}

// Passes on the first `held` keys in blocks.
inline void each_block(u64 held, const std::function<void(const std::vector<u64>&)>& take) {
  std::vector<u64> keys;
  for (u64 at = 0; at < held; at += keys.size()) {
    keys.resize(std::min<u64>(1 << 18, held - at));
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = key_of(at + i);
    take(keys);
  }
}

class Strings {
 public:
  explicit Strings(const std::vector<u64>& keys) : bytes_(keys.size() * kStringBytes, '/') {
    for (const u64 key : keys) {
      char* const text = &bytes_[views_.size() * kStringBytes];
      for (std::size_t i = 0; i < 16; ++i)
        text[8 + i] = static_cast<char>('a' + (key >> (4 * i) & 15));
      views_.emplace_back(text, kStringBytes);
    }
  }

  const std::vector<std::string_view>& views() const { return views_; }

 private:
  std::string bytes_;
  std::vector<std::string_view> views_;
};

class Hits {
 public:
  std::span<bool> all() const { return *hits_; }
  // Stops the benchmark unless about half are hits, as every contender must find.
  void check() const {
    const auto found = static_cast<std::size_t>(std::ranges::count(all(), true));
    if (found < kQueries * 49 / 100 || found > kQueries * 52 / 100)
      throw std::runtime_error("wrong answers");
  }

 private:
  std::unique_ptr<std::array<bool, kQueries>> hits_ =
      std::make_unique<std::array<bool, kQueries>>();
};

inline int run(int argc, char** argv,
               const std::function<void(const std::vector<std::string>&)>& body) noexcept {
  try {
    body({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace bench
