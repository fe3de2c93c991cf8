#pragma once

#include "cells/editor.h"
#include "cells/store_locks.h"

namespace bitsieve {

// For a file of hashes, whose segments each take a limited number of keys. As it is, it sets bits
// and does not grow.
class FilterEditor : public Editor {
 public:
  explicit FilterEditor(WritableStore& file) : Editor(file), locks_(file.locks()) {}

  void add(const HashedKeys& keys, std::span<const Interval> ranges) override;
  void add(StagedChange& change) override;
  void add_new(const HashedKeys& keys, const Announce& announce) final;
  const Segment* reserve_most(u64& keys) final { return &reserve(keys, grows()); }
  void add_spots(const Segment& segment, std::span<const u64> spots) override;

 protected:
  // The distinct keys that the file lacks.
  HashedKeys absent_of(const HashedKeys& keys, HashBuffer& buffer) const;
  // Counts `keys` new keys into one segment. Unless `all`, it may take fewer, and lowers `keys`.
  const Segment& reserve(u64& keys, bool all);

 private:
  virtual bool grows() const { return false; }
  // Appends a segment with room for `keys_coming`, unless the file no longer has `seen` segments.
  virtual void grow(size_t /*seen*/, u64 /*keys_coming*/) {}
  // Throws if the segment cannot take the keys, though its count says so.
  virtual void require_room(const Segment&, u64 /*keys*/) const {}

  StoreLocks locks_;
};

}  // namespace bitsieve
