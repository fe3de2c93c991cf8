#pragma once

#include <bitsieve/filter.h>

#include <memory>
#include <mutex>

#include "hash/bloom_probe.h"
#include "simd/kernels.h"
#include "store/store.h"

namespace bitsieve {

class Filter::Impl {
 public:
  Impl(const fs::path& path, OpenOptions options);

  // The file that answers now. A caller that holds it can finish a batch across a swap.
  std::shared_ptr<const Store> store() const;
  const OpenOptions& options() const { return options_; }

  // Calls `use(store)`, with no reference counting unless the filter follows swaps.
  template <class Use>
  auto with_store(Use use) const {
    return options_.follow ? use(*store()) : use(*store_);
  }

  // What a lookup of one key needs to go straight to the kernel. That is possible for a `bloom`
  // file that has one segment and no exceptions, and is not followed.
  struct Direct {
    bool integers = false;  // Which keys may go that way.
    bool bytes = false;
    bool tight_text = false;
    const Store* store = nullptr;
    const Segment* segment = nullptr;
    decltype(Kernels::bloom_test_one) test = nullptr;
    BloomGeometry geometry = {};
    u64 salt = 0;

    bool can_answer(u64 hash) const {
      return store->lists_exactly(1) &&
             (segment->all_checked() || segment->is_checked(scale(hash, geometry.pages)));
    }
  };
  const Direct& direct() const { return direct_; }
  // Of the first file; only the key rule is sure to last.
  const Design& design() const { return design_; }

 private:
  void look_for_swap() const;

  fs::path path_;
  OpenOptions options_;
  mutable std::shared_ptr<const Store> store_;
  Design design_;
  Direct direct_;
  mutable std::mutex store_mutex_;
  mutable std::atomic<bool> looking_ = false;
  mutable std::atomic<i64> next_look_ = 0;
  mutable bool may_recover_ = false;
  mutable std::optional<std::pair<FileId, i64>> rejected_;  // With its time of change.
};

}  // namespace bitsieve
