#pragma once

#include <bitsieve/filter.h>

#include "keys/key_list.h"
#include "ops/current_file.h"

namespace bitsieve {

class Filter::Impl : public CurrentFile {
 public:
  Impl(const fs::path& path, OpenOptions options)
      : CurrentFile(path, std::move(options)), design_(store()->design()) {}

  // Of the first file; only the key rule and the funnel are sure to last.
  const Design& design() const { return design_; }

 private:
  Design design_;
};

// Turns what the cells say of some keys into the file's answers.
void finish_answers(const Store& store, const KeyList& list, bool* hits);

}  // namespace bitsieve
