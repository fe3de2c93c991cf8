#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>

#include "format/exceptions.h"
#include "os/budget.h"
#include "store/segment.h"

namespace bitsieve {

// An open filter file. All that is const is safe from any number of threads.
class Store : public HeaderPage {
 public:
  explicit Store(File opened, Resources resources = {}, bool writable = false);
  explicit Store(const fs::path& path, Resources resources = {})
      : Store(open_filter_file(path, false), std::move(resources)) {}

  const Design& design() const { return header().design; }
  Kind kind() const { return design().kind; }
  FileId id() const { return id_; }

  // Those listed now, so those that a writer has just added too.
  std::span<const Segment* const> segments() const {
    unsigned mapped = mapped_.load(std::memory_order_acquire);
    if (!lists_exactly(mapped)) [[unlikely]]
      mapped = map_new_segments();
    return {views_.data(), mapped};
  }
  bool lists_exactly(unsigned count) const {
    return stored(Word::segments).load(std::memory_order_acquire) ==
           encode_word(Word::segments, count);
  }
  // Where the next segment would start.
  u64 end() const;
  // Of all segments, which for a bitmap or tally is the range that it can hold.
  std::optional<Interval> span() const;

  std::string read_blob(const Blob& blob, const char* what) const;
  const Exceptions& exceptions() const;

  // Worked out when it is first needed, which a few lookups never do.
  const Budget& budget() const;
  // Whether lookups at random would find their pages in memory.
  bool fits_in_memory() const;

  // Readies the mappings for a pass from start to end. `alone`: few files are read side by side,
  // so there is room to read ahead.
  void prepare_scan(bool alone = true) const;
  // Keeps the present segments and closes the descriptor.
  void freeze();

  // At most kBatchKeys at a time. This leaves out the exceptions, which need the keys themselves.
  void test(const Digests& keys, bool* hits) const;
  void apply_exceptions(const KeyView& keys, bool* hits) const;

 private:
  unsigned map_new_segments() const;
  void check_place(unsigned index, const SegmentEntry& entry, u64 file_bytes) const;

  Resources resources_;
  FileId id_;
  bool sparse_;
  mutable std::mutex mutex_;
  mutable std::array<std::unique_ptr<Segment>, kMaxSegments> segments_;
  mutable std::array<const Segment*, kMaxSegments> views_{};
  mutable std::atomic<unsigned> mapped_ = 0;
  mutable std::optional<Exceptions> exceptions_;
  mutable std::atomic<bool> has_exceptions_ = false;
  mutable std::optional<Budget> budget_;
  mutable std::atomic<bool> has_budget_ = false;
};

}  // namespace bitsieve
