#include "store/session.h"

#include <algorithm>
#include <cmath>

#include "store/segment_writer.h"

namespace bitsieve {
namespace {

// Up to this many open pages are remembered, so that a small add never reads the whole table.
constexpr size_t kFewPages = 4096;

}  // namespace

Session::Session(const fs::path& path, const Resources& resources) {
  for (;;) {
    store_ = std::make_unique<Store>(open_filter_file(path, true), resources, true);
    if (store_->kind() == Kind::ranges) {
      fail(ErrorCode::refused, path,
           ": a ranges file does not change in place; build the changes into ",
           "a file of their own, and merge it with --op union or --op subtract");
    }
    const ByteLock gate(store_->file(), kGateLock);
    if (file_id(path) != store_->id()) continue;  // It was replaced meanwhile.
    join();
    return;
  }
}

Session::~Session() {
  // Closing would not drop the locks while a child of fork() has the descriptor too.
  if (in_own_process()) store_->file().unlock(0, kFirstWriterLock + kMaxWriters);
}

void Session::join() {
  const u64 live = store_->live_writers();
  note_deaths(live);
  if (live == 0 && store_->word(Word::epoch) % 2 != 0) recover();
  for (u64 slot = kFirstWriterLock; !slot_; ++slot) {
    if (slot == kFirstWriterLock + kMaxWriters)
      fail(ErrorCode::refused, store_->name(), ": has too many writers");
    if (store_->file().try_lock(slot)) slot_ = slot;
  }
  store_->set_own_writer(true);
  // Every writer that joins moves the epoch, so the last one can tell whether it was the only one.
  const u64 epoch = store_->update_word(Word::epoch, [](u64 n) { return n + 1 + n % 2; });
  if (epoch % 2 == 0) first_epoch_ = epoch + 1;
  first_notes_ = store_->update_word(Word::notes, [](u64 notes) { return notes | kNoteChanged; });
  store_->update_word(Word::writers, [](u64 n) { return n + 1; });
  sync();
}

void Session::note_interruption() {
  store_->update_word(Word::notes,
                      [](u64 notes) { return notes | kNoteInterrupted | kNoteRecount; });
}

// Under the gate. `live` counts those who have counted themselves in.
bool Session::note_deaths(u64 live) {
  if (store_->word(Word::writers) > live) {
    note_interruption();
    store_->set_word(Word::writers, live);
  }
  return (store_->word(Word::notes) & kNoteInterrupted) != 0;
}

bool Session::any_writer_died() {
  const std::lock_guard lock(gate_);
  const ByteLock gate(store_->file(), kGateLock);
  return note_deaths(store_->live_writers());
}

void Session::recover() {
  store_->prepare_scan();
  seal_all(true);
  for (const Segment* segment : store_->segments()) segment->advise(Advice::scattered);
}

void Session::seal_page(const Segment& segment, u64 number) {
  const u8* const page = segment.page(number);
  const u64 sum = take_census(store_->kind(), page).sum;
  if (!traits(store_->kind()).removes && sum < segment.page_entry(number).sum()) {
    segment.damaged(number, "has lost bits");
  }
  segment.stored_entry(number).store(PageEntry::sealed(number, sum, page).stored());
}

// With the gate held and no other writer. A checksum must not reach the disk before its page, nor
// an even epoch before the checksums.
void Session::seal_all(bool recount) {
  sync();
  const Kind kind = store_->kind();
  const std::span<const Segment* const> segments = store_->segments();
  const bool known = !recount && !many_opened_ && first_epoch_ == store_->word(Word::epoch);
  for (const auto& [segment, number] : few_opened_) seal_page(*segment, number);
  Census total;
  for (const Segment* segment : known ? segments.first(0) : segments) {
    Census census;
    HoleFinder holes(*store_, *segment);
    segment->mapping().will_read(0, std::min(segment->offset_of(0), 16 * kMiB));
    for (u64 number = 0; number < segment->pages(); ++number) {
      if (!recount) {
        // A damaged entry is left for readers to report; it must not keep the rest unsealed.
        const PageEntry entry(segment->stored_entry(number).load());
        if (entry.intact() && entry.is_open()) seal_page(*segment, number);
      } else if (!holes.is_empty_hole(number)) {
        if (segment->examine(number) == PageState::changed) seal_page(*segment, number);
        census += take_census(kind, segment->page(number));
      }
      if ((number + 1) % kWindowPages == 0)
        segment->release(number + 1 - kWindowPages, kWindowPages);
    }
    if (!recount) continue;
    total += census;
    // A count that was saved may be behind its cells. One that is ahead only brings growth nearer.
    const auto found = is_exact(kind)
                           ? census.occupied
                           : std::llround(estimate_keys(segment->entry(), census.occupied));
    store_->update_word(key_count_word(segment->index()), [&](u64 keys) {
      return is_exact(kind) ? found : std::max<u64>(keys, found);
    });
  }
  if (recount) {
    store_->set_word(Word::full_cells, total.full);
    if (kind == Kind::counting) store_->set_word(Word::occupied_cells, total.occupied);
    store_->update_word(Word::notes, [](u64 notes) { return notes & ~kNoteRecount; });
  }
  // What a writer left of a segment that it did not get to list.
  clear_unlisted(segments.size(), store_->bytes());
  if (store_->file().size() != store_->end()) store_->file().resize(store_->end());
  sync();
  store_->set_word(Word::writers, 0);
  store_->update_word(Word::epoch, [](u64 epoch) { return epoch + 1; });
  sync();
}

PageSet& Session::opened(const Segment& segment) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<PageSet>& pages = opened_[segment.index()];
  if (!pages) pages = std::make_unique<PageSet>(segment.pages());
  return *pages;
}

void Session::open_pages(const Segment& segment, std::span<const u64> spots) {
  const PageSet& pages = opened(segment);
  const u64 factor = segment.layout().page_factor();
  for (const u64 spot : spots) {
    if (!pages.contains(scale(spot, factor))) [[unlikely]]
      open_page(segment, scale(spot, factor));
  }
}

void Session::open_page(const Segment& segment, u64 number) {
  const PageSet& pages = opened(segment);
  if (pages.contains(number)) return;
  const u64 offset = segment.offset_of(number);
  PageEntry entry = segment.page_entry(number);
  // A page of zeros may be a hole, here or in a sparse copy. Even reading one can need space.
  if (!segment.mapping().prepare_store(offset, kPageBytes) && entry.sum() == 0) {
    store_->file().allocate(segment.entry().offset + offset, kPageBytes);
  }
  if (!entry.is_open()) segment.require(number);
  u64 expected = entry.stored();
  // If this fails, another writer has just marked it.
  segment.stored_entry(number).compare_exchange_strong(expected, entry.opened().stored());
  ++marks_;
  const std::lock_guard lock(mutex_);
  if (!pages.insert(number) || many_opened_) return;
  few_opened_.emplace_back(&segment, number);
  many_opened_ = few_opened_.size() > kFewPages;
  if (many_opened_) few_opened_ = {};
}

void Session::save_marks() {
  const u64 marks = marks_;
  if (marks == marks_saved_) return;
  for (const Segment* segment : store_->segments())
    segment->mapping().sync(0, segment->offset_of(0));
  marks_saved_ = marks;
}

void Session::grow(size_t seen, const std::function<SegmentEntry()>& choose) {
  const std::lock_guard lock(gate_);
  const File& file = store_->file();
  const ByteLock gate(file, kGateLock);
  if (store_->segments().size() != seen) return;
  const Kind kind = store_->kind();
  SegmentEntry entry = choose();
  entry.offset = store_->end();
  grown_ = true;
  file.resize(entry.offset);
  try {
    file.resize(entry.offset + entry.bytes(kind));
    // Hashes reach every page, so the space is as good as used.
    if (!is_exact(kind)) file.allocate(entry.offset, entry.bytes(kind));
    SegmentWriter(file, kind, entry, store_->budget().cache_room).finish();
  } catch (const Error&) {
    file.resize(entry.offset);
    throw;
  }
  encode_segment(kind, seen, entry, store_->bytes());
  store_->set_word(key_count_word(seen), 0);
  sync();
  store_->set_word(Word::segments, seen + 1);
}

void Session::take_turn(const std::function<void()>& work) {
  const std::lock_guard lock(turn_);
  const ByteLock turn(store_->file(), kTurnLock);
  work();
}

void Session::sync() {
  // The kernel reports a failed write once, and then takes the pages for clean.
  if (sync_failed_) fail(ErrorCode::io, store_->name(), ": an earlier save to disk failed");
  try {
    store_->file().sync();
  } catch (const Error&) {
    sync_failed_ = true;
    throw;
  }
}

void Session::close() {
  if (!slot_ || !in_own_process()) return;
  const ByteLock gate(store_->file(), kGateLock);
  store_->set_own_writer(false);
  const u64 others = store_->live_writers();
  note_deaths(others + 1);
  if (marks_ == 0 && !grown_ && first_epoch_ == store_->word(Word::epoch)) {
    // Nothing has changed, so the file goes back to the very bytes that it had.
    store_->set_word(Word::writers, 0);
    store_->set_word(Word::notes, first_notes_);
    store_->set_word(Word::epoch, first_epoch_ - 1);
    sync();
  } else if (others == 0) {
    seal_all((store_->word(Word::notes) & kNoteRecount) != 0);
  } else {
    sync();
    store_->set_word(Word::writers, others);
  }
  store_->file().unlock(*std::exchange(slot_, std::nullopt));
}

}  // namespace bitsieve
