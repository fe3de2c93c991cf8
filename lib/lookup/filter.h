#pragma once

#include <bitsieve/filter.h>

#include "lookup/current_file.h"

namespace bitsieve {

class Filter::Impl : public CurrentFile {
 public:
  Impl(const fs::path& path, OpenOptions options)
      : CurrentFile(path, std::move(options)), scheme_(store()->scheme()) {}

  // Of the first file; only the key rule and the funnel are sure to last.
  const KeyScheme& scheme() const { return scheme_; }

 private:
  KeyScheme scheme_;
};

struct FilterAccess {
  // The file that it answers from now.
  static std::shared_ptr<const Store> store(const Filter& filter) { return filter.impl_->store(); }
};

}  // namespace bitsieve
