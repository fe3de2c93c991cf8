#pragma once

#include <bitsieve/filter.h>

#include <memory>
#include <vector>

#include "base/hazard.h"
#include "lookup/direct_lookup.h"
#include "os/page_cache.h"

namespace bitsieve {

// The file that answers a reader's lookups now. It moves on to the result of an add that made a new
// file, and if it follows swaps, to whatever the path comes to name. Safe from any thread.
class CurrentFile {
 public:
  struct View : std::enable_shared_from_this<View> {
    // `time` is the file's time of change, taken before it was opened.
    View(File file, i64 time, const CurrentFile& owner);

    bool may_be_succeeded() const {
      return (store.kind().is_rebuilt() && store.stored(Word::epoch) != epoch) || is_outgrown();
    }
    // It has let go of its descriptor, and so cannot map a segment that a writer has added.
    bool is_outgrown() const {
      return !store.file().is_open() && !store.lists_exactly(store.entries().size());
    }

    Store store;
    DirectLookup direct;
    std::atomic<u64> epoch;  // As stored, when the file was last known to be the latest.
    std::atomic<bool> may_be_copied;
    i64 changed_at;
  };

  // Unless it `stays_open`, it holds no descriptor, and opens the path again if the file grows.
  CurrentFile(const fs::path& path, OpenOptions options, bool stays_open = true);

  const OpenOptions& options() const { return options_; }
  // It answers nothing unless the file is one that this never moves on from.
  const DirectLookup& fixed() const { return fixed_; }

  // For a short call that does not come back into the library.
  template <class Use>
  auto with_view(Use use) const {
    if (!moves_) return use(*current_.load(std::memory_order_relaxed));
    for (bool looked = false;; looked = true, look()) {
      const Hazard hazard;
      View& view = hazard.hold(current_);
      if (looked || !is_due(view)) return use(view);
    }
  }

  // A caller that holds it can finish a long job across a move. `at_once`: it looks for a swap
  // however lately it has.
  std::shared_ptr<const Store> store(bool at_once = false) const;

 private:
  bool is_due(const View& view) const {
    return view.may_be_succeeded() ||
           ((options_.follow || view.may_be_copied) && coarse_time() >= next_look_);
  }
  void look() const;
  void look_for_copy() const;
  std::optional<Error> look_at_path() const;
  void move_to(std::shared_ptr<View> next) const;

  fs::path path_;
  OpenOptions options_;
  bool stays_open_;
  bool moves_;
  DirectLookup fixed_;
  mutable std::atomic<View*> current_ = nullptr;
  mutable std::atomic<i64> next_look_ = 0;
  // A lock on all below, which a child of fork() finds free: its holder's fork_count(), plus 1.
  mutable std::atomic<u64> looker_ = 0;
  mutable std::vector<std::shared_ptr<View>> views_;        // The current one last.
  mutable std::optional<std::pair<FileId, i64>> rejected_;  // With its time of change.
  mutable i64 next_try_ = 0;                                // For the rejected file.
};

}  // namespace bitsieve
