#pragma once

#include "os/file.h"

namespace bitsieve {

// A descriptor for locks that must end with this process. A child of fork() would keep an ordinary
// one's locks alive, and so would a mapping of it; this one is closed in the child.
class LockFile : Pinned {
 public:
  // Opens the path for writing.
  explicit LockFile(const fs::path& path);
  ~LockFile();

  // Not open in a child of fork().
  const File& file() const { return file_; }

 private:
  File file_;
};

}  // namespace bitsieve
