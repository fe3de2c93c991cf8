#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>

#include "format/annotations.h"
#include "format/exceptions.h"
#include "os/budget.h"
#include "store/segment.h"

namespace bitsieve {

// An open filter file. All that is const is safe from any number of threads.
class Store : public HeaderPage {
 public:
  Store(File opened, const FindKind& find, Resources resources = {}, bool writable = false);
  Store(const fs::path& path, const FindKind& find, Resources resources = {})
      : Store(open_filter_file(path, false), find, std::move(resources)) {}

  const KeyScheme& scheme() const { return header().scheme; }
  const KindTraits& kind() const { return *kind_; }

  // Those listed now, so those that a writer has just added too.
  std::span<const SegmentEntry> entries() const;
  // The same, each mapped whole.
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
  // False once another file has been copied over this one.
  bool is_wholly_intact() const {
    return is_intact() && std::ranges::all_of(segments(), &Segment::is_intact);
  }
  bool is_labelled() const { return header().lists != 0; }
  // Null if it lacks that one.
  const Segment* side(Side which) const { return sides_[static_cast<unsigned>(which)].get(); }
  // Those that it has.
  std::vector<const Segment*> sides() const;
  // Where the next segment would start.
  u64 end() const;

  // Empty if the attachment holds annotations.
  std::string read_attachment() const;
  const Annotations& annotations() const;
  ExceptionList read_exceptions() const;
  const Exceptions& exceptions() const;

  // Stands for the file as it was made, and stays the same while writers change it.
  u32 origin() const;

  // Whether a change of counts has stopped half way, lately or long ago.
  bool was_interrupted() const;
  bool was_sealed_unchecked() const { return (word(Word::notes) & kNoteSealedUnchecked) != 0; }

  // Worked out when it is first needed, which a few lookups never do.
  const Budget& budget() const;
  // Whether lookups at random would find their pages in memory.
  bool fits_in_memory() const;

  // Maps some pages of a segment for a call, in constant memory and address space. `in_order`: it
  // will read them all, and its caller holds a Scan.
  void with_pages(unsigned segment, u64 first, u64 count, bool in_order,
                  const std::function<void(const SegmentPages&)>& use) const;

  // Keeps the present segments and closes the descriptor. Of the blobs, only what has been read
  // stays known.
  void freeze();
  // Unmaps all pages from this process, until they are used again.
  void release() const;

  // At most kBatchKeys at a time. This leaves out the exceptions, which need the keys themselves.
  void test(const HashedKeys& keys, bool* hits) const;

 private:
  std::string read_blob(const Blob& blob, const char* what) const;
  bool holds_annotations(std::string_view attachment) const;
  std::unique_ptr<Segment> map(unsigned row, const SegmentEntry& entry,
                               std::unique_ptr<Finder> finder) const;
  void map_sides();
  unsigned map_new_segments() const;
  void check_place(unsigned index, const SegmentEntry& entry) const;

  const KindTraits* kind_;
  Resources resources_;
  mutable std::mutex mutex_;
  mutable std::array<SegmentEntry, kMaxSegments> entries_;
  mutable std::atomic<unsigned> listed_ = 0;
  mutable std::array<std::unique_ptr<Segment>, kMaxSegments> segments_;
  mutable std::array<const Segment*, kMaxSegments> views_{};
  mutable std::atomic<unsigned> mapped_ = 0;
  std::array<std::unique_ptr<Segment>, kSides> sides_;
  mutable std::optional<Annotations> annotations_;
  mutable std::atomic<bool> has_annotations_ = false;
  mutable std::optional<Exceptions> exceptions_;
  mutable std::atomic<bool> has_exceptions_ = false;
  mutable std::optional<Budget> budget_;
  mutable std::atomic<bool> has_budget_ = false;
};

using Stores = std::vector<std::unique_ptr<Store>>;

// Checks every byte.
Verification verify_store(const Store& store, const Budget& budget);

// Reading ahead in more files than this would push their pages out before they are used.
inline constexpr size_t kFewFiles = 8;

// While it lasts, the mappings read ahead for a pass from start to end.
class Scan {
 public:
  // `alone`: few files are read side by side, so there is room to read further ahead.
  explicit Scan(const Store& store, bool alone = true);
  Scan(Scan&& other) noexcept : segments_(std::exchange(other.segments_, {})) {}
  ~Scan();

 private:
  std::span<const Segment* const> segments_;
};

// Whether a job that needs no segment whole should leave them unmapped.
inline bool address_space_is_limited() {
  return address_space() != kMaxU64;
}

}  // namespace bitsieve
