#pragma once

#include <bitsieve/filter.h>

#include "lookup/current_file.h"

namespace bitsieve {

class Filter::Impl : public CurrentFile {
 public:
  using CurrentFile::CurrentFile;
};

struct FilterAccess {
  // The file that it answers from now.
  static std::shared_ptr<const Store> store(const Filter& filter) { return filter.impl_->store(); }
};

}  // namespace bitsieve
