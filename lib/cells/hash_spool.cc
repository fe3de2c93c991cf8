#include "cells/hash_spool.h"

#include "spill/partitioner.h"

namespace bitsieve {
namespace {

constexpr u64 kBatchesPerBlock = 16;

}  // namespace

HashSpool::HashSpool(const KeyScheme& scheme, const Budget& budget)
    : budget_(budget),
      values_(!scheme.is_hashed()),
      words_(values_ ? 1 : hash_words(scheme)),
      spool_(budget, budget.of(share::kSpool)),
      lanes_(budget.threads) {}

void HashSpool::put_away(Lane& lane) {
  if (!lane.pending.empty())
    lane.kept.push_back(spool_.keep(lane.pending.data(), 8 * lane.pending.size()));
  lane.pending.clear();
}

void HashSpool::add(unsigned thread, const HashedKeys& keys) {
  Lane& lane = lanes_[thread];
  if (lane.pending.size() / words_ + keys.size > kBatchesPerBlock * kBatchKeys) put_away(lane);
  const size_t start = lane.pending.size();
  lane.pending.resize(start + keys.size * words_);
  for (unsigned w = 0; w < words_; ++w) {
    for (size_t i = 0, step = words_; i < keys.size; ++i)
      lane.pending[start + i * step + w] = keys.words[w][i];
  }
  size_ += keys.size;
}

u64 HashSpool::batches() {
  for (Lane& lane : lanes_) {
    put_away(lane);
    blocks_.insert(blocks_.end(), lane.kept.begin(), lane.kept.end());
    lane.kept.clear();
  }
  return blocks_.size() * kBatchesPerBlock;
}

void HashSpool::replay(std::string_view phase, const Take& take, u128 near) {
  const u64 blocks = batches() / kBatchesPerBlock;
  const auto work = [&](const Job& job) {
    const auto words =
        as_records<u64>(spool_.fetch(blocks_[job.number], lanes_[job.thread].scratch));
    std::array<std::array<u64, kBatchKeys>, 3> columns;
    for (size_t at = 0, batch = job.number * kBatchesPerBlock; at < words.size();
         at += kBatchKeys * words_) {
      HashedKeys keys{std::min(kBatchKeys, (words.size() - at) / words_)};
      for (unsigned w = 0; w < words_; ++w) {
        for (size_t i = 0, step = words_; i < keys.size; ++i)
          columns[w][i] = words[at + i * step + w];
        keys.words[w] = columns[w].data();
      }
      for (size_t i = 0; values_ && i < keys.size; ++i) {
        columns[1][i] = high_half(near + static_cast<i64>(columns[0][i] - static_cast<u64>(near)));
      }
      if (values_) keys.words[1] = columns[1].data();
      take(job.thread, batch++, keys);
    }
  };
  u64 done = 0;
  run_jobs(budget_.threads, blocks, work, [&](const Job& job) {
    budget_.report(phase, done += blocks_[job.number].size(), 8 * words_ * size_);
  });
}

}  // namespace bitsieve
