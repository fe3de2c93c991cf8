// One writer's part in the protocol of format.md: joining, marking pages, growing, sealing.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/spin_lock.h"
#include "os/lock_file.h"
#include "store/store.h"

namespace bitsieve {

// Safe from any number of threads, but for close().
class WritableStore {
 public:
  // Recovers the file first if a writer has died. Without close(), it is left as by one that died.
  WritableStore(const fs::path& path, const FindKind& find, const Resources& resources);

  const Store& store() const { return *store_; }
  const File& locks() const { return locks_->file(); }
  // A child of fork() must not act as this writer.
  bool in_own_process() const { return locks().is_open(); }

  // Pages are opened and changed only while one of these lasts, since no writer seals meanwhile. It
  // must not be nested, nor held across grow() or sync().
  class Change : Pinned {
   public:
    explicit Change(WritableStore& file);
    ~Change() { file_.lower(Flag::busy); }

    // Checks and marks a page, and gives it disk. Due before it changes.
    void open_page(const Segment& segment, u64 number) const {
      if (!PageEntry(segment.stored_entry(number)).is_open()) [[unlikely]]
        file_.mark_open(segment, number);
    }
    // Due before a sum may fall: recovery accepts an unmarked page only with a higher sum.
    void save_marks() const { file_.save_marks(); }
    // Runs the part that changes cells. Counts cannot be replayed, so if they stop half way, by a
    // failure or a death, the file says so for good.
    template <class Work>
    void apply(const Work& work) const {
      if (file_.counts_) file_.raise(Flag::counting);
      try {
        work();
      } catch (...) {
        file_.note_failure();
        throw;
      }
      if (file_.counts_) file_.lower(Flag::counting);
    }

   private:
    WritableStore& file_;
  };

  // Runs a change of a few instructions that may use plain stores, in a kind that does not count.
  // False, unless no other writer has been there, no thread is in a Change, and `work` returns
  // true.
  template <class Work>
  bool change_alone(const Work& work) {
    const u64 ready = ready_epoch_;
    if (ready != encode_word(Word::epoch, sole_epoch_)) return false;
    const std::lock_guard lock(flag_lock_);
    if (raised_[0] != 0) return false;
    // One that joins moves the epoch and then looks at the flags.
    const u8 both = Store::bit_of(*number_, Flag::busy) | Store::bit_of(*number_, Flag::counting);
    store_->flags_of(*number_) |= both;
    static_assert(noexcept(work()));
    const bool done = store_->stored(Word::epoch) == ready && work();
    changes_.store(changes_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    store_->flags_of(*number_) &= ~both;
    return done;
  }

  // Appends the segment that `choose` describes, unless the file no longer has `seen` segments.
  void grow(size_t seen, const std::function<SegmentEntry()>& choose);

  // Excludes all others who take turns, in any process. `cancel` may be null.
  void take_turn(const std::atomic<bool>* cancel, const std::function<void()>& work);

  // Writes pages to disk and drops them from memory.
  void put_away(const Segment& segment, u64 first, u64 count);

  // Both make all changes durable, seal their pages, and throw if the file has lost its name.
  void sync();
  void close();

 private:
  class Gate;

  void join();
  void get_ready();
  void raise(Flag flag);
  void lower(Flag flag);
  void mark_open(const Segment& segment, u64 number);
  void save_marks();
  void note_deaths();
  void note_failure();
  bool is_sole() const { return sole_epoch_ == store_->word(Word::epoch); }
  void move_epoch();
  bool wait_until_calm() const;
  void seal_marked(bool all);
  void seal_synced(u64 changes_synced);
  void seal_file(bool recovering);
  void set_sealed(u64 epoch);
  void saving(const std::function<void()>& save);
  void flush();
  void require_intact() const;
  void require_named() const;

  fs::path path_;
  std::unique_ptr<Store> store_;
  bool counts_ = false;  // Its kind counts repeats.
  std::optional<LockFile> locks_;
  std::optional<u64> number_;         // Among the writers.
  std::atomic<u64> sole_epoch_ = 0;   // Up to this epoch, no other writer has been there.
  std::atomic<u64> ready_epoch_ = 0;  // As stored. In it, a change may begin at once.
  u64 first_epoch_ = 0;
  u64 first_notes_ = 0;
  bool grown_ = false;
  // The locks in the file do not exclude threads that share this descriptor.
  std::mutex gate_;
  std::timed_mutex turn_;
  SpinLock flag_lock_;
  std::array<unsigned, 2> raised_{};  // By how many threads.
  std::atomic<u64> changes_ = 0;      // Those that have ended.
  u64 changes_sealed_ = 0;
  std::mutex mark_mutex_;
  // So that a small add never reads the whole table. Empty once they are many.
  std::vector<std::pair<const Segment*, u64>> few_marked_;
  bool many_marked_ = false;
  std::atomic<u64> marks_ = 0;
  std::atomic<u64> marks_saved_ = 0;
  std::atomic<bool> save_failed_ = false;
};

}  // namespace bitsieve
