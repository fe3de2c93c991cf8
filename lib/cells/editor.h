#pragma once

#include "cells/spot_space.h"
#include "keys/admission.h"
#include "store/writable_store.h"

namespace bitsieve {

class StagedChange;

// Changes the cells of a file in place, with its counts and its growth. Safe from any number of
// threads.
class Editor : Pinned {
 public:
  virtual ~Editor() = default;

  WritableStore& file() const { return file_; }
  const Store& store() const { return file_.store(); }
  // A file of values grows for those that it admits.
  const Admission& admission() const { return admission_; }
  // The values that it has cells for. Nothing if it has none, or holds hashes.
  virtual std::optional<Interval> values() const { return std::nullopt; }

  // For a batch that has been admitted.
  virtual void add(const HashedKeys& keys, std::span<const Interval> ranges) = 0;
  // The same for one hash of a filter.
  virtual void add_hash(u64 hash) { add({1, {&hash}}, {}); }
  virtual void add(StagedChange& change) = 0;
  // For distinct keys that are all absent. `announce`, unless it is empty, gets each run of them
  // once that has room and before it is added; then the keys that fit are added even if not all do.
  using Announce = std::function<void(size_t first, size_t count)>;
  virtual void add_new(const HashedKeys& keys, const Announce& announce) = 0;

  // Counts new keys into one segment, as many as it can, and lowers `keys` to that. Null for a file
  // that has a cell for each value.
  virtual const Segment* reserve_most(u64& /*keys*/) { return nullptr; }
  void uncount(const Segment& segment, u64 keys) const;
  [[noreturn]] void refuse_more(u64 keys) const;

  // The steps of a staged change. The pages of `spots` must be open.
  virtual void add_spots(const Segment& segment, std::span<const u64> spots) = 0;
  // Opens the pages of the values, and with `add`, counts each value in.
  virtual void reach_range(const WritableStore::Change&, const Interval&, bool /*add*/) {}
  // How many of the stretch's keys could not be removed.
  virtual u64 count_absent(const SpotSpace::Stretch& stretch) const;
  // Throws if a remove that passes over so many absent keys would not be safe.
  virtual void approve_remove(u64 /*absent*/) const {}

 protected:
  explicit Editor(WritableStore& file, std::function<Fault(const Interval&)> make_room = {})
      : file_(file), admission_{store().exceptions(), kExceptedKey, std::move(make_room)} {}

  // With atomic operations. The cells that it occupies are counted in the word.
  void add_counted(const Segment& segment, std::span<const u64> spots, Word occupied) const {
    count(layout_of(segment).add_shared(segment.data(), spots), occupied);
  }
  void count(const Layout::Change& change, Word occupied) const;

 private:
  WritableStore& file_;
  Admission admission_;
};

// Says for each of a batch whether it is the first of its value. Returns how many are.
size_t mark_firsts(const KeyScheme& scheme, const HashedKeys& keys, bool* firsts);

inline void open_pages(const WritableStore::Change& change, const Segment& segment,
                       std::span<const u64> spots) {
  const u64 factor = layout_of(segment).page_factor();
  for (const u64 spot : spots) change.open_page(segment, scale(spot, factor));
}

}  // namespace bitsieve
