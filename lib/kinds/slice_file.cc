#include "kinds/slice_file.h"

#include "kinds/dense/dense.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

constexpr u64 kPageOfZero = kIntegerZero / kPageBits;

SegmentEntry slice_entry(const SegmentEntry& filter, const Interval& hashes) {
  const auto bit_of = [&](u128 hash) {
    return kIntegerZero + scale(static_cast<u64>(hash), filter.cells);
  };
  return covering(1, {bit_of(hashes.first), bit_of(hashes.last)});
}

// What a slice says of the filter that it belongs to. The salt comes first, as 4 bytes.
std::string label_of(const SegmentEntry& filter) {
  return phrase("{}{} {}\n",
                std::string_view(reinterpret_cast<const char*>(&filter.salt), sizeof filter.salt),
                filter.cells, filter.k);
}

}  // namespace

Interval hashes_of(u64 index, u64 slices) {
  require(std::has_single_bit(slices) && index < slices,
          "the number of slices must be a power of two, and above the index");
  const u128 width = (u128{1} << 64) / slices;
  return {index * width, (index + 1) * width - 1};
}

SliceWriter::SliceWriter(const SegmentEntry& filter, const Interval& hashes, u64 most_pages,
                         Output& output)
    : filter_(filter),
      output_(output),
      pages_(output.begin_segment(slice_entry(filter, hashes), most_pages)) {
  output.contents.header = {Kind::bitmap, {KeyRule::integer, Hash::none}};
}

u64 SliceWriter::first_page() const {
  return pages_.entry().first_page - kPageOfZero;
}

void SliceWriter::finish(std::string_view notes) {
  output_.end_segment(pages_, pages_.census().occupied);
  output_.contents.attachment = label_of(filter_).append(notes);
  require(output_.contents.attachment.size() <= kMaxAttachmentBytes,
          "a slice this large cannot be joined; use more slices");
}

SliceFiles::SliceFiles(std::span<const fs::path> paths, SegmentEntry& filter,
                       const TakeNotes& take) {
  hashes_of(0, paths.size());
  for (const fs::path& path : paths) {
    const SegmentEntry expected = slice_entry(filter, hashes_of(stores_.size(), paths.size()));
    Store& store = *stores_.emplace_back(std::make_unique<Store>(path, find_kind));
    const std::string label = store.read_attachment();
    if (stores_.size() == 1 && label.size() >= sizeof filter.salt)
      filter.salt = load<u32>(label.data()) & kMaxSalt;
    if (!label.starts_with(label_of(filter)) || store.kind().id != Kind::bitmap ||
        span_of(store) != values_of(expected)) {
      fail(ErrorCode::invalid_argument, path, "is not slice {} of this filter", stores_.size() - 1);
    }
    if (take)
      take(expected.first_page - kPageOfZero, expected.pages(),
           std::string_view(label).substr(label_of(filter).size()));
    store.freeze();
    scans_.emplace_back(store);
    feeds_.push_back(feed_from_page(store, 1, kPageOfZero));
  }
}

}  // namespace bitsieve
