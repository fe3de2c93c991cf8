#include "cells/cell_image.h"

#include <algorithm>
#include <array>

#include "cells/cell_layout.h"
#include "cells/cell_math.h"
#include "cells/fill.h"

namespace bitsieve {
namespace {

constexpr u64 kStretchBytes = kHugePageBytes;

// Clearing a stretch takes about as long as sorting this many keys.
constexpr u32 kBusy = 16 * kKiB;

u64 image_bytes(unsigned cell_bits, u64 cells) {
  return ceil_div(cells, kPageBits / cell_bits) * kPageBytes;
}

u64 waiting_memory(const Budget& budget) {
  return std::max(budget.of(share::kRecords) / 5,
                  std::min(budget.of(share::kRecords) / 4 * 3, 32 * kMiB));
}

}  // namespace

CellImage::CellImage(unsigned cell_bits, u64 cells, const Budget& budget)
    : cell_bits_(cell_bits),
      budget_(budget),
      stretches_(ceil_div(image_bytes(cell_bits, cells), kStretchBytes) * sizeof(Stretch)),
      resident_(std::min((budget.of(share::kRecords) - waiting_memory(budget)) / kStretchBytes *
                             kStretchBytes,
                         round_up(image_bytes(cell_bits, cells), kStretchBytes)),
                Buffer::Use::dense),
      // Parts are whole pages, so that no page is preloaded twice.
      waiting_(budget, {.last_key = CellRun::record(std::max(round_up(cells, kPageBits),
                                                             Partitioner::kMostParts * kPageBits)) -
                                    1,
                        .memory = waiting_memory(budget),
                        .lanes = budget.threads}),
      lanes_(budget.threads * sizeof(Lane)) {
  if (cell_bits == 1) {
    plain_ = std::make_unique<CellLayout<1>>(cells);
  } else {
    plain_ = std::make_unique<CellLayout<2>>(cells);
  }
}

void CellImage::promote(Stretch& stretch) {
  const std::lock_guard lock(mutex_);
  if (stretch.home == 0 && residents_ < resident_.size() / kStretchBytes)
    stretch.home = ++residents_;
}

void CellImage::flush(Lane& lane, size_t at_least) {
  for (size_t stripe = 0; stripe < kImageStripes; ++stripe) {
    size_t& size = lane.sizes[stripe];
    if (size < at_least) continue;
    std::unique_lock lock(stripes_[stripe], std::try_to_lock);
    // A stripe that is taken can wait as long as another batch fits.
    if (!lock && size <= kBatchKeys) continue;
    if (!lock) lock.lock();
    plain_->add({resident_.data()}, {lane.cells[stripe].data(), std::exchange(size, 0)});
  }
}

template <unsigned kBits>
void CellImage::add_cells(unsigned thread, std::span<const u64> cells) {
  constexpr u64 kStretchCells = 8 * kStretchBytes / kBits;
  Stretch* const stretches = stretches_.data<Stretch>();
  Lane& lane = lanes_.data<Lane>()[thread];
  std::array<u64, kBatchKeys> records;
  size_t waiting = 0;
  for (const u64 cell : cells) {
    const u64 home = stretches[cell / kStretchCells].home.load(std::memory_order_relaxed);
    if (home == 0) {
      records[waiting++] = CellRun::record(cell);
      continue;
    }
    const size_t stripe = cell / kPageBits % kImageStripes;
    lane.cells[stripe][lane.sizes[stripe]++] = (home - 1) * kStretchCells + cell % kStretchCells;
  }
  flush(lane, kBatchKeys / 2);
  waiting_.lane(thread).add(std::span<const u64>(records.data(), waiting));
  // A sample is enough to find the busy stretches, and keeps threads off each other's counters.
  constexpr u32 kSample = 32;
  for (size_t i = kSample / 2; i < waiting; i += kSample) {
    Stretch& stretch = stretches[CellRun::first(records[i]) / kStretchCells];
    if (stretch.waiting.load(std::memory_order_relaxed) < kBusy &&
        (stretch.waiting += kSample) >= kBusy) {
      promote(stretch);
    }
  }
}

void CellImage::add(unsigned thread, std::span<const u64> cells) {
  cell_bits_ == 1 ? add_cells<1>(thread, cells) : add_cells<2>(thread, cells);
}

void CellImage::add_run(unsigned thread, u64 first, u64 last) {
  while (first <= last) {
    const u64 end = std::min(last + 1, round_up(first + 1, kPageBits / cell_bits_));
    const u64 record = CellRun::record(first, end - first);
    waiting_.lane(thread).add(std::span(&record, 1));
    first = end;
  }
}

void CellImage::write(SegmentWriter& writer, u64 page_shift) {
  for (Lane& lane : std::span(lanes_.data<Lane>(), budget_.threads)) flush(lane, 1);
  const auto apply = [&](Pages pages, std::span<const u64> records) {
    std::array<u64, kBatchKeys> singles;
    size_t count = 0;
    for (const u64 record : records) {
      if (CellRun::count(record) != 1) {
        bitsieve::add_run(cell_bits_, pages, CellRun::first(record), CellRun::count(record));
        continue;
      }
      singles[count++] = CellRun::first(record);
      if (count == singles.size()) plain_->add(pages, {singles.data(), std::exchange(count, 0)});
    }
    plain_->add(pages, {singles.data(), count});
  };
  const auto preload = [&](Window& window) {
    for (u64 number = window.first(); number < window.end(); ++number) {
      const u64 offset = (number + page_shift) * kPageBytes;
      const u64 home = stretches_.data<Stretch>()[offset / kStretchBytes].home;
      if (home == 0) continue;
      std::memcpy(window.page(number),
                  resident_.data() + (home - 1) * kStretchBytes + offset % kStretchBytes,
                  kPageBytes);
    }
  };
  fill_pages(
      writer, waiting_,
      {page_factor_for(CellRun::record(kPageBits / cell_bits_)), page_shift, apply, preload});
}

}  // namespace bitsieve
