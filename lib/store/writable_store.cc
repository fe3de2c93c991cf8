#include "store/writable_store.h"

#include <algorithm>
#include <cerrno>
#include <thread>

#include "store/sealing.h"
#include "store/segment_writer.h"

namespace bitsieve {
namespace {

using namespace std::chrono_literals;

// How long a sync waits for others' changes to end, before it leaves its pages to a later one.
constexpr auto kPatience = 200ms;

void add_note(const Store& store, u64 note) {
  store.update_word(Word::notes, [=](u64 notes) { return notes | note; });
}

// A page of zeros may be a hole, here or in a sparse copy. Even reading one can need space.
void give_disk(const File& file, const Segment& segment, u64 number) {
  const u64 offset = segment.entry().offset + segment.offset_of(number);
  const int error = segment.mapping().prepare_store(segment.offset_of(number), kPageBytes);
  if (error == 0) return;
  if (error == EINVAL) {
    if (segment.page_entry(number).sum() == 0) file.allocate(offset, kPageBytes);
    return;
  }
  // A fault does not say why it failed. These calls do.
  std::array<u8, kPageBytes> page;
  if (file.read_at(offset, page.data(), page.size()) != page.size())
    segment.damaged(number, "was cut off while the file was in use");
  file.allocate(offset, kPageBytes);
  errno = error != EFAULT ? error : file.free_space() < kHugePageBytes ? ENOSPC : EIO;
  fail_system(file.name(), "write");
}

}  // namespace

class WritableStore::Gate {
 public:
  explicit Gate(WritableStore& file) : own_(file.gate_), all_(file.locks(), kGateLock) {}

 private:
  std::lock_guard<std::mutex> own_;
  ByteLock all_;
};

WritableStore::WritableStore(const fs::path& path, const FindKind& find,
                             const Resources& resources) {
  for (;;) {
    store_ = std::make_unique<Store>(open_filter_file(path, true), find, resources, true);
    store_->segments();
    path_ = fs::absolute(path);
    counts_ = store_->kind().facts.counts_repeats;
    locks_.emplace(path);
    const Gate gate(*this);
    // It may have been replaced meanwhile.
    if (locks().id() != store_->id() || file_id(path) != store_->id()) continue;
    join();
    return;
  }
}

void WritableStore::join() {
  note_deaths();
  if (store_->live_writers() == 0 && store_->word(Word::epoch) % 2 != 0) seal_file(true);
  for (u64 number = 0; !number_; ++number) {
    if (number == kMaxWriters)
      fail(ErrorCode::refused, store_->name(), "has {} writers, which is the limit", kMaxWriters);
    if (locks().try_lock(kFirstFlaggedLock + number)) number_ = number;
  }
  first_notes_ = store_->word(Word::notes);
  add_note(*store_, u64{store_->origin()} << kNoteOriginShift | kNoteChanged);
  first_epoch_ = store_->word(Word::epoch);
  if (first_epoch_ % 2 == 0) {
    sole_epoch_ = first_epoch_ + 1;
    store_->set_word(Word::epoch, sole_epoch_);
    store_->plain(kVoucherAt) = sole_epoch_;
  } else {
    move_epoch();  // So the others can tell that they are not alone.
    while (!counts_ && store_->any_flag(Flag::counting, true)) std::this_thread::sleep_for(50us);
  }
  store_->update_word(Word::writers, [](u64 n) { return n + 1; });
}

// Under the gate. Every change that begins after this waits for the gate.
void WritableStore::move_epoch() {
  const bool sole = is_sole();
  u64 epoch = store_->update_word(Word::epoch, [](u64 n) { return n + 2; });
  if (sole) sole_epoch_ = epoch + 2;
  store_->plain(kVoucherAt).compare_exchange_strong(epoch, epoch + 2);
}

// Under the gate.
void WritableStore::note_deaths() {
  const u64 live = store_->live_writers();
  if (store_->word(Word::writers) <= live) return;
  const bool half_done = counts_ && store_->died_while_counting();
  add_note(*store_, kNoteRecount | (half_done ? kNoteInterrupted : 0));
  for (u64 writer = 0; writer < kMaxWriters; ++writer) {
    const u8 both = Store::bit_of(writer, Flag::busy) | Store::bit_of(writer, Flag::counting);
    if ((store_->flags_of(writer) & both) != 0 &&
        store_->file().count_locks(kFirstFlaggedLock + writer, 1) == 0) {
      store_->flags_of(writer) &= ~both;
    }
  }
  store_->set_word(Word::writers, live);
  const std::lock_guard lock(mark_mutex_);
  many_marked_ = true;  // Its pages are now this writer's to seal.
}

void WritableStore::raise(Flag flag) {
  const std::lock_guard lock(flag_lock_);
  if (raised_[flag == Flag::busy ? 0 : 1]++ == 0)
    store_->flags_of(*number_) |= Store::bit_of(*number_, flag);
}

void WritableStore::lower(Flag flag) {
  const std::lock_guard lock(flag_lock_);
  changes_.store(changes_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  if (--raised_[flag == Flag::busy ? 0 : 1] == 0)
    store_->flags_of(*number_) &= ~Store::bit_of(*number_, flag);
}

// The disk must know that marks may be missing from it before any page can get there without one.
void WritableStore::get_ready() {
  u64 epoch = 0;
  {
    const Gate gate(*this);
    require_intact();
    saving([&] { store_->plain(kVoucherAt) = store_->cache_voucher(); });
    epoch = store_->stored(Word::epoch);
  }
  saving([&] { store_->sync_header(); });
  ready_epoch_ = epoch;
}

WritableStore::Change::Change(WritableStore& file) : file_(file) {
  // One that seals moves the epoch and then looks at the flags, so one of the two sees the other.
  for (;; file.get_ready()) {
    if (file.store_->stored(Word::epoch) != file.ready_epoch_) continue;
    file.raise(Flag::busy);
    if (file.store_->stored(Word::epoch) == file.ready_epoch_) return;
    file.lower(Flag::busy);
  }
}

void WritableStore::note_failure() {
  add_note(*store_, kNoteRecount | (counts_ ? kNoteInterrupted : 0));
  if (counts_) lower(Flag::counting);
}

void WritableStore::mark_open(const Segment& segment, u64 number) {
  const PageEntry entry = segment.page_entry(number);
  give_disk(store_->file(), segment, number);
  segment.examine(number);
  u64 expected = entry.stored();
  // If this fails, another writer has just marked it.
  segment.stored_entry(number).compare_exchange_strong(expected, entry.opened().stored());
  ++marks_;
  const std::lock_guard lock(mark_mutex_);
  if (many_marked_) return;
  few_marked_.emplace_back(&segment, number);
  many_marked_ = few_marked_.size() > std::max(kPageBytes, segment.pages() / kPageWords);
  if (many_marked_) few_marked_ = {};
}

void WritableStore::save_marks() {
  const u64 marks = marks_;
  if (marks == marks_saved_ && is_sole()) return;
  for (const Segment* segment : store_->segments())
    saving([&] { segment->mapping().sync(0, segment->offset_of(0)); });
  marks_saved_ = marks;
}

void WritableStore::grow(size_t seen, const std::function<SegmentEntry()>& choose) {
  const Gate gate(*this);
  require_intact();
  if (store_->segments().size() != seen) return;
  const File& file = store_->file();
  SegmentEntry entry = choose();
  entry.offset = store_->end();
  // A sealed file must end with its last segment, so the disk learns first that it is not sealed.
  if (!std::exchange(grown_, true)) saving([&] { store_->sync_header(); });
  file.resize(entry.offset);
  try {
    file.resize(entry.offset + entry.bytes());
    // Hashes reach every page, so the space is as good as used.
    if (store_->scheme().is_hashed()) file.allocate(entry.offset, entry.bytes());
    SegmentWriter(file, entry, store_->budget()).finish();
  } catch (const Error&) {
    file.resize(entry.offset);
    throw;
  }
  encode_segment(seen, entry, store_->bytes());
  store_->set_word(key_count_word(seen), 0);
  flush();
  store_->set_word(Word::segments, seen + 1);
}

void WritableStore::take_turn(const std::atomic<bool>* cancel, const std::function<void()>& work) {
  std::unique_lock own(turn_, std::defer_lock);
  // By the system's clock, whose waits ThreadSanitizer understands.
  while (!own.try_lock_until(std::chrono::system_clock::now() + 20ms)) check_cancel(cancel);
  const ByteLock turn(locks(), kTurnLock, cancel);
  work();
}

// The kernel reports a failed write once, and then takes the pages for clean.
void WritableStore::saving(const std::function<void()>& save) {
  if (save_failed_) fail(ErrorCode::io, store_->name(), "an earlier save to disk failed");
  try {
    save();
  } catch (const Error&) {
    save_failed_ = true;
    // Until something has changed, there is no mark to lose.
    if (marks_ != 0 || !is_sole()) store_->plain(kVoucherAt) = 0;
    throw;
  }
}

void WritableStore::flush() {
  saving([&] { store_->file().sync(); });
}

void WritableStore::put_away(const Segment& segment, u64 first, u64 count) {
  segment.release(first, count);
  saving([&] {
    store_->file().drop_cache(segment.entry().offset + segment.offset_of(first),
                              count * kPageBytes);
  });
}

// A change can be long, and its writer can be stopped.
bool WritableStore::wait_until_calm() const {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (store_->any_flag(Flag::busy, true)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(50us);
  }
  return true;
}

// Those that this writer marked, or `all`.
void WritableStore::seal_marked(bool all) {
  const std::lock_guard lock(mark_mutex_);
  if (all || many_marked_) seal_open_pages(*store_);
  for (const auto& [segment, number] : few_marked_) {
    if (segment->page_entry(number).is_open()) seal_page(*segment, number);
  }
  few_marked_.clear();
  many_marked_ = false;
}

// Under the gate, after a flush that began when so many changes had ended.
void WritableStore::seal_synced(u64 changes_synced) {
  note_deaths();
  // The format allows writers without flags. To seal under one would make its pages look damaged.
  const u64 unflagged = kFirstFlaggedLock - kFirstWriterLock;
  if (changes_ == changes_sealed_ || store_->file().count_locks(kFirstWriterLock, unflagged) != 0)
    return;
  move_epoch();
  if (!wait_until_calm()) return;
  if (!is_sole() || changes_ != changes_synced) flush();
  seal_marked(false);
  changes_sealed_ = changes_;
  store_->plain(kVoucherAt) = store_->word(Word::epoch);
}

// Under the gate, with no other writer. An even epoch must not reach the disk before the checksums.
void WritableStore::seal_file(bool recovering) {
  flush();
  if (recovering || (store_->word(Word::notes) & kNoteRecount) != 0) {
    seal_and_recount(*store_, [&] {
      if ((store_->word(Word::notes) & kNoteSealedUnchecked) != 0 || !recovering) return;
      add_note(*store_, kNoteSealedUnchecked);
      flush();
    });
    many_marked_ = false;
  } else {
    seal_marked(!is_sole());
  }
  // What a writer left of a segment that it did not get to list.
  clear_unlisted(store_->segments().size(), store_->bytes());
  if (store_->file().size() != store_->end()) store_->file().resize(store_->end());
  flush();
  set_sealed(store_->word(Word::epoch) + 1);
}

void WritableStore::set_sealed(u64 epoch) {
  store_->set_word(Word::writers, 0);
  store_->plain(kVoucherAt) = 0;
  store_->set_word(Word::epoch, epoch);
  flush();
}

void WritableStore::require_intact() const {
  if (!store_->is_wholly_intact() || store_->word(Word::epoch) % 2 == 0) store_->overwritten();
}

void WritableStore::require_named() const {
  if (store_->file().status().st_nlink != 0 &&
      file_id(path_).value_or(store_->id()) == store_->id())
    return;
  fail(ErrorCode::io, store_->name(),
       "was replaced or removed while it was open for writing, so what has its name lacks these "
       "changes; make them again");
}

void WritableStore::sync() {
  const u64 changes = changes_;
  flush();
  const Gate gate(*this);
  require_intact();
  seal_synced(changes);
  require_named();
}

void WritableStore::close() {
  if (!number_ || !in_own_process()) return;
  // Other writers need not wait at the gate for the bulk of the writing.
  if (store_->live_writers() > 1) flush();
  const Gate gate(*this);
  require_intact();
  note_deaths();
  const u64 others = store_->live_writers() - 1;
  if (marks_ == 0 && !grown_ && is_sole()) {
    // Nothing has changed, so the file goes back to the very bytes that it had.
    store_->set_word(Word::notes, first_notes_);
    set_sealed(first_epoch_);
  } else if (others == 0) {
    seal_file(false);
  } else {
    flush();
    seal_synced(changes_);
    store_->update_word(Word::writers, [](u64 n) { return n - std::min<u64>(n, 1); });
  }
  locks().unlock(kFirstFlaggedLock + *std::exchange(number_, std::nullopt));
  require_named();
}

}  // namespace bitsieve
