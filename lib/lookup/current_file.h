#pragma once

#include <bitsieve/filter.h>

#include <memory>
#include <vector>

#include "base/hazard.h"
#include "lookup/direct_lookup.h"
#include "os/page_cache.h"
#include "os/watcher.h"

namespace bitsieve {

// The file that answers a reader's lookups now. A lookup itself moves on to the result of an add
// that made a new file, which it must not miss. Swaps are left to refresh(), which the watcher
// calls. Safe from any thread.
class CurrentFile {
 public:
  struct View : DirectLookup, std::enable_shared_from_this<View> {
    // `time` is the file's time of change, taken before it was opened. `is_copy`: it is known to be
    // in no lower layer of an overlay.
    View(File file, i64 time, const CurrentFile& owner, bool is_copy = false);

    bool may_be_succeeded() const {
      return (store.kind().is_rebuilt() && store.stored(Word::epoch) != epoch) || is_outgrown();
    }
    // It has let go of its descriptor, and so cannot map a segment that a writer has added.
    bool is_outgrown() const {
      return !store.file().is_open() && !store.lists_exactly(store.entries().size());
    }

    Store store;
    std::atomic<u64> epoch;  // As stored, when the file was last known to be the latest.
    bool may_be_copied;
    i64 changed_at;
  };

  // Unless it `stays_open`, it holds no descriptor, and opens the path again if the file grows.
  CurrentFile(const fs::path& path, OpenOptions options, bool stays_open = true);
  // Of a file without a path.
  CurrentFile(File file, OpenOptions options);

  const OpenOptions& options() const { return options_; }
  // Null unless the file is one that this never moves on from.
  View* fixed() const { return fixed_; }
  const std::atomic<const detail::Shortcut*>& current() const { return current_; }

  // For a short call that does not come back into the library.
  template <class Use>
  auto with_view(Use use) const {
    if (fixed_ != nullptr) return use(*fixed_);
    for (bool looked = false;; looked = true, catch_up()) {
      const Hazard hazard;
      View& view = view_of(hazard.hold(current_));
      if (looked || !is_due(view)) return use(view);
    }
  }

  // A caller that holds one of these can finish a long job across a move. `at_once`: it refreshes
  // first.
  std::shared_ptr<View> view() const {
    return with_view([](View& view) { return view.shared_from_this(); });
  }
  std::shared_ptr<const Store> store(bool at_once = false) const;

  // Moves on to a file that was swapped in, if it follows swaps.
  void refresh() const;
  std::optional<Error> rejection() const;

 private:
  // Its holder may take long, and a child of fork() finds it free.
  class Lock {
   public:
    void lock();
    void unlock() { holder_ = 0; }

   private:
    std::atomic<u64> holder_ = 0;  // Its fork_count(), plus 1.
  };
  using Version = std::pair<FileId, i64>;  // With the time of its last change.

  static View& view_of(const detail::Shortcut& shortcut) {
    return const_cast<View&>(static_cast<const View&>(shortcut));
  }
  bool is_due(const View& view) const {
    return view.may_be_succeeded() || has_news_.load(std::memory_order_relaxed) ||
           (view.may_be_copied && coarse_time() >= next_look_);
  }
  void catch_up() const;
  void move_to_copy() const;
  void move_to_successor() const;
  // `ending` is null unless it is the watcher that looks.
  void look_for_swap(const std::atomic<bool>* ending) const;
  std::shared_ptr<View> open_like(const View& old, i64 time) const;
  void reject(const Version& version, const Error& error) const;
  void move_to(std::shared_ptr<View> next) const;
  void free_old_views() const;

  fs::path path_;
  OpenOptions options_;
  bool stays_open_ = true;
  View* fixed_ = nullptr;
  mutable std::atomic<const detail::Shortcut*> current_ = nullptr;
  mutable std::atomic<i64> next_look_ = 0;
  mutable std::atomic<bool> has_news_ = false;  // A rejection, which the next lookup reports.
  mutable Lock moving_;  // For these two, which change only while forks wait.
  mutable std::vector<std::shared_ptr<View>> views_;  // The current one last.
  mutable std::optional<Error> rejection_;
  mutable Lock swapping_;  // For these two.
  mutable std::optional<Version> rejected_;
  mutable i64 next_try_ = 0;
  std::optional<Watch> watch_;  // Last, so that it ends first.
};

}  // namespace bitsieve
