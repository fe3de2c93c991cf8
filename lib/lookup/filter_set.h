#pragma once

#include <bitsieve/filter_set.h>

#include "base/spin_lock.h"
#include "lookup/catalog.h"
#include "lookup/current_file.h"

namespace bitsieve {

class FilterSet::Impl {
 public:
  Impl(const std::vector<fs::path>& paths, const OpenOptions& options);

  const Resources& resources() const { return files_.front().options().resources; }
  Budget budget() const { return {resources(), paths_.front()}; }
  const std::deque<CurrentFile>& files() const { return files_; }
  // Of the files that answer now. `at_once` is as for CurrentFile::store().
  std::shared_ptr<const Catalog> catalog(bool at_once = false) const;

 private:
  std::vector<fs::path> paths_;
  std::deque<CurrentFile> files_;
  mutable SpinLock lock_;
  mutable std::shared_ptr<const Catalog> catalog_;
};

}  // namespace bitsieve
