// Making a filter file, and putting it in place.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "store/segment_writer.h"
#include "store/store.h"

namespace bitsieve {

// A file as it was at some moment, to tell later whether it has changed.
struct Witness {
  FileId id;
  u64 epoch = 0;
};

// Throws unless the path names nothing, an empty file, or a filter file without live writers.
void require_replaceable(const fs::path& path);

// Puts a whole, synced filter file in place. A source that is also the file being replaced must not
// have changed, or what it gained meanwhile would be lost.
void publish(NewFile& file, std::span<const Witness> sources = {});

// All of a file but its pages.
struct Contents {
  Header header;
  std::vector<SegmentEntry> segments = {};
  std::vector<u64> key_counts = {};
  Census cells = {};
  u64 notes = 0;
  Exceptions exceptions = {};
  std::string attachment = {};

  u64 end_of_segments() const;
  // Lists a segment, with no keys yet, after the others.
  const SegmentEntry& place(SegmentEntry entry);
};

// Writes the blobs and the header, and syncs the file.
void complete_file(const File& file, Contents contents);

class Output {
 public:
  enum class Mode { replace, create };

  Output(const fs::path& path, const Budget& budget, Mode mode = Mode::replace);

  // Checks that the disk has room for the table and `pages` pages that are not empty.
  SegmentWriter begin_segment(const SegmentEntry& entry, u64 pages = kMaxU64);
  void end_segment(const SegmentWriter& writer, u64 keys);
  // Drops the segments written so far.
  void restart();
  void require_space(u64 bytes) const { file_.require_space(bytes); }

  Info commit(std::span<const Witness> sources = {});

  Contents contents;

 private:
  const Budget& budget_;
  Mode mode_;
  NewFile file_;
};

}  // namespace bitsieve
