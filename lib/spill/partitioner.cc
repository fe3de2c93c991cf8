#include "spill/partitioner.h"

#include <algorithm>
#include <bit>

namespace bitsieve {
namespace {

constexpr u64 kFirstSlab = 256;
constexpr u64 kLargestSlab = 256 * kKiB;
// Reads of scattered slabs are asked for this far ahead, so that the disk has many to work on.
constexpr u64 kReadAhead = 2 * kMiB;

}  // namespace

Partitioner::Partitioner(const Budget& budget, const Options& options)
    : budget_(budget), options_(options), disk_(budget, 0) {
  while (shift_ < 63 && (options.last_key - options.first_key) >> shift_ >= options.parts) ++shift_;
  const u64 streams = parts() * options.lanes;
  slab_bytes_ =
      std::clamp(options.memory / streams / kPageBytes * kPageBytes, kPageBytes, kLargestSlab);
  // A quarter of the memory at least goes to keeping records, so that a modest job never spills.
  if (slab_bytes_ * streams > options.memory / 4 * 3) {
    slab_bytes_ = std::max(kPageBytes, slab_bytes_ / 4 * 3 / kPageBytes * kPageBytes);
  }
  room_ = static_cast<i64>(options.memory) - static_cast<i64>(slab_bytes_ * streams);
  lanes_.reserve(options.lanes);
  for (unsigned i = 0; i < options.lanes; ++i) lanes_.emplace_back(*this);
}

bool Partitioner::reserve(u64 bytes) {
  return room_.load(std::memory_order_relaxed) > 0 && (room_ -= static_cast<i64>(bytes)) >= 0;
}

u64 Partitioner::bytes() const {
  u64 total = 0;
  for (size_t i = 0; i < parts(); ++i) total += part(i).bytes();
  return total;
}

void Partitioner::drain(u64 widest, u64 memory, unsigned threads, const Visit& work,
                        const Visit& finish) const {
  const u64 width = u64{1} << shift_;
  if (width <= widest) {
    run_jobs(
        threads, parts(), [&](const Job& job) { work(job, part(job.number)); },
        [&](const Job& job) {
          if (finish) finish(job, part(job.number));
        });
    return;
  }
  const u64 pieces =
      std::min(std::max<u64>(width / std::bit_floor(widest), 2 * slots_for(threads)), kMostParts);
  // Memory is kept back only if the pieces will have to be split in their turn.
  const u64 share = width / std::bit_floor(pieces) <= widest ? memory : memory / 2;
  for (size_t i = 0; i < parts(); ++i) {
    const Part whole = part(i);
    whole.split(pieces, share, threads)
        ->drain(widest, memory - share, whole.bytes() != 0 ? threads : 1, work, finish);
  }
}

Partitioner::Lane::Lane(Partitioner& owner)
    : owner_(owner), cursors_(owner.parts()), slabs_(owner.parts()) {}

void Partitioner::Lane::renew(size_t part, size_t at_least) {
  Cursor& cursor = cursors_[part];
  Slabs& slabs = slabs_[part];
  if (const size_t used = cursor.at - slabs.begin; used != 0) {
    slabs.full.push_back(slabs.reused ? owner_.disk_.keep(slabs.begin, used)
                                      : Extent::in_memory(slabs.begin, used));
    slabs.full_bytes += used;
  }
  if (!slabs.reused) {
    // Slabs grow with their part, so little memory is touched that stays empty.
    size_t size = std::min(std::bit_ceil(std::max({kFirstSlab, slabs.full_bytes / 8, at_least})),
                           owner_.slab_bytes_);
    slabs.reused = !owner_.reserve(size);
    if (slabs.reused) size = owner_.slab_bytes_;
    slabs.begin = arena_.take(size);
    const size_t record = owner_.options_.record_bytes;
    cursor.end = slabs.begin + (record == kSizedRecords ? size : size - size % record);
  }
  cursor.at = slabs.begin;
}

void Partitioner::Lane::add_sized(std::span<const u8> record) {
  const u64 key = load<u64>(record.data());
  if (u8* const room = make_room(key, record.size())) {
    std::ranges::copy(record, room);
    return;
  }
  Slabs& slabs = slabs_[part_of(key)];
  slabs.full.push_back(owner_.disk_.keep(record.data(), record.size()));
  slabs.full_bytes += record.size();
}

u64 Part::first_key() const {
  return owner_->options_.first_key + (u64{index_} << owner_->shift_);
}

u64 Part::last_key() const {
  return index_ + 1 == owner_->parts() ? owner_->options_.last_key
                                       : first_key() + (u64{1} << owner_->shift_) - 1;
}

u64 Part::bytes() const {
  u64 total = 0;
  for (const Partitioner::Lane& lane : owner_->lanes_) {
    total +=
        lane.slabs_[index_].full_bytes + (lane.cursors_[index_].at - lane.slabs_[index_].begin);
  }
  return total;
}

bool Part::is_in_memory() const {
  return owner_->bytes_on_disk() == 0;
}

std::vector<Extent> Part::extents() const {
  std::vector<Extent> all;
  for (const Partitioner::Lane& lane : owner_->lanes_) {
    const auto& slabs = lane.slabs_[index_];
    all.insert(all.end(), slabs.full.begin(), slabs.full.end());
    if (const size_t used = lane.cursors_[index_].at - slabs.begin; used != 0) {
      all.push_back(Extent::in_memory(slabs.begin, used));
    }
  }
  return all;
}

bool Part::read_extents(std::span<const Extent> all, const TakeRun& take) const {
  Buffer scratch;
  size_t asked = 0;
  u64 ahead = 0;
  for (const Extent& extent : all) {
    for (; asked < all.size() && ahead < kReadAhead; ahead += all[asked++].size()) {
      owner_->disk_.will_fetch(all[asked]);
    }
    ahead -= extent.size();
    if (!take(owner_->disk_.fetch(extent, scratch))) return false;
  }
  return true;
}

std::unique_ptr<Partitioner> Part::split(u64 parts, u64 memory, unsigned threads) const {
  const size_t record_bytes = owner_->options_.record_bytes;
  const std::vector<Extent> all = extents();
  if (bytes() < kMiB) threads = 1;
  auto child = std::make_unique<Partitioner>(
      owner_->budget_,
      Partitioner::Options{record_bytes, first_key(), last_key(), parts, memory, threads});
  run_jobs(threads, threads, [&](const Job& job) {
    Partitioner::Lane& lane = child->lane(job.number);
    const std::span share(all.begin() + static_cast<i64>(all.size() * job.number / threads),
                          all.begin() + static_cast<i64>(all.size() * (job.number + 1) / threads));
    read_extents(share, [&](std::span<const u8> run) {
      if (record_bytes == 8) {
        lane.add(as_records<u64>(run));
        return true;
      }
      while (!run.empty()) {
        const size_t size =
            record_bytes == kSizedRecords ? load<u32>(run.data() + 8) : record_bytes;
        lane.add_sized(run.first(size));
        run = run.subspan(size);
      }
      return true;
    });
  });
  return child;
}

}  // namespace bitsieve
