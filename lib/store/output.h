// Making a filter file, and putting it in place.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "store/segment_writer.h"
#include "store/store.h"

namespace bitsieve {

// A file as it was at some moment, to tell later whether it has changed.
struct FileVersion {
  FileId id;
  u64 epoch = 0;
};

// What a new file must agree with, or the old one stays.
struct Replacement {
  // The new file's key rule, unless the caller has named it: the old file's must be the same.
  std::optional<KeyRule> unnamed_rule = {};
  // Files that it was made from and is to replace. What they gained meanwhile would be lost.
  std::vector<FileVersion> sources = {};
  // It is the old file with some keys added or removed, so all the old file's readers move to it.
  bool succeeds = false;

  // Throws if the caller has named another rule than the new file has.
  void set_rule(KeyRule rule, std::optional<KeyRule> named);
};

// Throws unless the path names nothing, an empty file, or a filter file without live writers.
void require_replaceable(const fs::path& path, const Replacement& terms = {});

// Puts a whole, synced filter file in place.
void publish(NewFile& file, const Replacement& terms);

// All of a file but its pages.
struct Contents {
  Header header;
  std::vector<SegmentEntry> segments = {};
  std::vector<u64> key_counts = {};
  Census cells = {};
  u64 notes = 0;
  ExceptionList exceptions = {};  // In order.
  std::string attachment = {};
  Annotations annotations = {};  // If there are any, they take the attachment's place.
  std::array<std::optional<SegmentEntry>, kSides> sides = {};

  u64 end_of_segments() const;
  // Lists a segment, with no keys yet, after the others.
  const SegmentEntry& place(SegmentEntry entry);
};

class Output {
 public:
  enum class Mode { replace, create, memory };

  Output(const fs::path& path, const Budget& budget, Mode mode = Mode::replace);

  const Budget& budget() const { return budget_; }
  // Checks that the disk has room for the table and `pages` pages that are not empty.
  SegmentWriter begin_segment(const SegmentEntry& entry, u64 pages = kMaxU64);
  void end_segment(const SegmentWriter& writer, u64 keys);
  // After the segments.
  SegmentWriter begin_side(Side side, SegmentEntry entry);
  // Drops the segments written so far.
  void restart();
  void require_space(u64 bytes) const { file_.require_space(bytes); }

  // Completes the file, passes it to `examine`, which may throw, and puts it in place.
  void commit(const std::function<void(File)>& examine);

  const File& file() const { return file_.file(); }

  Contents contents;
  Replacement terms;

 private:
  const Budget& budget_;
  Mode mode_;
  NewFile file_;
};

}  // namespace bitsieve
