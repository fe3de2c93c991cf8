#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <span>

#include "cells/layout.h"

namespace bitsieve {

// Lets the writers of a `bloom` or `classic` filter set bits with plain stores, which are ten times
// faster than an atomic operation for each. A large batch locks one stripe of the pages at a time.
// A writer of many small batches instead keeps a shared lock on all stripes and uses atomics, as
// does any batch that finds a stripe taken, so no one waits for longer than one batch.
class StoreLocks {
 public:
  explicit StoreLocks(const File& file) : file_(file) {}

  // The cells of one segment.
  struct Target {
    const Layout& layout;
    u8* data;
    u64 pages;
  };

  // From any number of threads; at most kBatchKeys spots.
  void add(const Target& target, std::span<const u64> spots);

 private:
  void add_by_stripes(const Target& target, std::span<const u64> spots);
  bool add_to_stripe(unsigned stripe, const Target& target, std::span<const u64> spots,
                     bool insist);

  const File& file_;
  // Threads share the descriptor, and so its locks. These keep them apart.
  std::array<std::mutex, kStripes> stripes_;
  std::shared_mutex mode_;
  bool holds_all_ = false;
  std::atomic<unsigned> small_batches_ = 0;  // In a row.
};

}  // namespace bitsieve
