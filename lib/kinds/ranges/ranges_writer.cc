#include "kinds/ranges/ranges_writer.h"

#include "kinds/ranges/flat.h"
#include "kinds/ranges/page_index.h"

namespace bitsieve {
namespace {

constexpr size_t kPieceBytes = 64 * kPageBytes;

}  // namespace

RangesWriter::RangesWriter(Output& output)
    : output_(output),
      spool_(output.budget(), output.budget().of(share::kResult)),
      packer_([this](const u8* page) {
        Level& level = levels_.front();
        level.open.insert(level.open.end(), page, page + kPageBytes);
        if (level.open.size() == kPieceBytes) put_away(level);
        note_page(0, block_at(page, 0).first);
      }) {}

void RangesWriter::put_away(Level& level) {
  if (level.open.empty()) return;
  level.open.resize(round_up(level.open.size(), kPageBytes));
  level.pieces.push_back(
      {spool_.keep(level.open.data(), level.open.size()), 0, level.open.size() / kPageBytes});
  level.open.clear();
}

// A level has begun a page, which gets an entry in the one above.
void RangesWriter::note_page(size_t level, u128 first) {
  ++levels_[level].pages;
  if (level + 1 == levels_.size()) levels_.emplace_back();
  Level& above = levels_[level + 1];
  const bool begins = above.open.size() % kPageBytes == 0;
  if (above.open.size() == kPieceBytes) put_away(above);
  above.open.resize(above.open.size() + sizeof first);
  store(&above.open[above.open.size() - sizeof first], first);
  // No index has so many levels. Those above the first of one page are not written.
  if (begins && level + 1 < IndexLevels::static_capacity) note_page(level + 1, first);
}

void RangesWriter::append(const Interval& interval, u64 set) {
  members_ += interval.last - interval.first + 1;
  intervals_ += last_ && *last_ + 1 == interval.first ? 0 : 1;
  last_ = interval.last;
  packer_.append(interval, set);
}

void RangesWriter::copy_page(const Segment& from, u64 number, u128 first) {
  packer_.flush();
  last_.reset();
  other_ = &from;
  std::vector<Piece>& pieces = levels_.front().pieces;
  put_away(levels_.front());
  if (pieces.empty() || pieces.back().spooled.size() != 0 ||
      pieces.back().first + pieces.back().pages != number)
    pieces.push_back({{}, number});
  ++pieces.back().pages;
  note_page(0, first);
}

u64 RangesWriter::finish() {
  packer_.flush();
  const u64 member_pages = levels_.front().pages;
  if (member_pages == 0) return 0;
  const IndexLevels index = index_levels(member_pages);
  std::vector<Piece> pieces;
  for (size_t i = 0; i <= index.size(); ++i) {
    put_away(levels_[i]);
    pieces.insert(pieces.end(), levels_[i].pieces.begin(), levels_[i].pieces.end());
  }
  SegmentWriter writer =
      output_.begin_segment({.cells = index.back().end_page() * kIntervalsPerPage,
                             .limit = member_pages,
                             .k = 2,
                             .cell_bits = 8 * kIntervalBytes});
  Buffer scratch;
  std::span<const u8> fetched;
  auto piece = pieces.begin();
  u64 done = 0;  // Of the piece.
  writer.write_windows(1, "writing", [&](Window& window) {
    for (u64 number = window.first(); number < window.end(); ++number) {
      if (piece->spooled.size() == 0) other_->examine(piece->first + done);
      if (piece->spooled.size() != 0 && done == 0) fetched = spool_.fetch(piece->spooled, scratch);
      std::memcpy(window.page(number),
                  piece->spooled.size() != 0 ? &fetched[done * kPageBytes]
                                             : other_->page(piece->first + done),
                  kPageBytes);
      if (++done != piece->pages) continue;
      done = 0;
      ++piece;
    }
    if (other_ != nullptr) other_->release_all();
  });
  output_.end_segment(writer, intervals_);
  output_.contents.header.packed = true;
  output_.contents.header.last_rank = members_ - 1;
  return members_ - 1 >= kMaxU64 ? kMaxU64 : static_cast<u64>(members_);
}

}  // namespace bitsieve
