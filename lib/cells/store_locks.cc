#include "cells/store_locks.h"

namespace bitsieve {
namespace {

// For fewer keys, atomics cost less than the system calls.
constexpr size_t kSmallBatch = 8;
constexpr unsigned kManySmallBatches = 16;

}  // namespace

void StoreLocks::add(const Target& target, std::span<const u64> spots) {
  const bool small = spots.size() / target.layout.spots_per_key() < kSmallBatch;
  const bool hold_all =
      small && (small_batches_ >= kManySmallBatches || ++small_batches_ >= kManySmallBatches);
  if (!small && small_batches_ != 0) small_batches_ = 0;
  std::shared_lock mode(mode_);
  if (holds_all_ != hold_all) {
    mode.unlock();
    {
      const std::lock_guard change(mode_);
      holds_all_ = false;
      file_.unlock(kFirstStripeLock, kStripes);
      if (hold_all) file_.lock(kFirstStripeLock, true, kStripes);
      holds_all_ = hold_all;
    }
    mode.lock();
  }
  if (holds_all_) {
    target.layout.add_shared(target.data, spots);
  } else {
    add_by_stripes(target, spots);
  }
}

void StoreLocks::add_by_stripes(const Target& target, std::span<const u64> spots) {
  std::array<std::array<u64, kBatchKeys>, kStripes> groups;
  std::array<size_t, kStripes> sizes{};
  const u64 factor = target.layout.page_factor();
  const u64 pages = target.pages;
  for (const u64 spot : spots) {
    const u64 place = kStripes * scale(spot, factor);
    unsigned stripe = 0;
    for (unsigned i = 1; i < kStripes; ++i) stripe += place >= i * pages ? 1 : 0;
    groups[stripe][sizes[stripe]++] = spot;
  }
  // A stripe that is taken is tried again after the others, by when its holder has moved on.
  constexpr int kRounds = 12;
  for (int round = 1; round <= kRounds; ++round) {
    for (unsigned stripe = 0; stripe < kStripes; ++stripe) {
      if (sizes[stripe] != 0 &&
          add_to_stripe(stripe, target, {groups[stripe].data(), sizes[stripe]}, round == kRounds)) {
        sizes[stripe] = 0;
      }
    }
  }
}

bool StoreLocks::add_to_stripe(unsigned stripe, const Target& target, std::span<const u64> spots,
                               bool insist) {
  std::unique_lock own(stripes_[stripe], std::defer_lock);
  if (insist) own.lock();
  if (!insist && !own.try_lock()) return false;
  const u64 byte = kFirstStripeLock + stripe;
  bool alone = file_.try_lock(byte);
  if (!alone && !insist) return false;
  if (!alone) {
    file_.lock(byte, true);
    alone = file_.try_lock(byte);
  }
  if (alone) {
    target.layout.add({target.data}, spots);
  } else {
    target.layout.add_shared(target.data, spots);
  }
  file_.unlock(byte);
  return true;
}

}  // namespace bitsieve
