// The files that take the slices of a filter to their join. Each is a bitmap of the filter's bits,
// so it has checksums and is written in one step like any other.
#pragma once

#include "cells/combine.h"
#include "kinds/kind.h"

namespace bitsieve {

// Those of slice number `index`.
Interval hashes_of(u64 index, u64 slices);

class SliceWriter {
 public:
  // At most `most_pages` will not be empty.
  SliceWriter(const SegmentEntry& filter, const Interval& hashes, u64 most_pages, Output& output);

  // Its page 0 is this page of the filter.
  u64 first_page() const;
  SegmentWriter& pages() { return pages_; }
  // Once the pages are finished. The notes are for the kind's join.
  void finish(std::string_view notes = {});

 private:
  SegmentEntry filter_;
  Output& output_;
  SegmentWriter pages_;
};

class SliceFiles {
 public:
  // Throws unless they are all the slices of the filter, in order, and gives that their salt.
  using TakeNotes = std::function<void(u64 first_page, u64 pages, std::string_view notes)>;
  SliceFiles(std::span<const fs::path> paths, SegmentEntry& filter, const TakeNotes& take = {});

  // With the filter's page numbers.
  std::span<const PageFeed> feeds() const { return feeds_; }

 private:
  Stores stores_;
  std::vector<Scan> scans_;
  std::vector<PageFeed> feeds_;
};

}  // namespace bitsieve
