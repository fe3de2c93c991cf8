#pragma once

#include <algorithm>
#include <vector>

#include "os/buffer.h"

namespace bitsieve {

// Hands out memory that stays in place until the arena ends. For one thread.
class Arena {
 public:
  // Aligned to 16 bytes.
  u8* take(size_t size) {
    size = round_up(size, 16);
    if (blocks_.empty() || used_ + size > blocks_.back().size()) {
      // A small job never pays for clearing a huge page.
      blocks_.emplace_back(std::max<size_t>(size, blocks_.empty() ? 256 * kKiB : kHugePageBytes),
                           Buffer::Use::dense);
      used_ = 0;
    }
    return blocks_.back().data() + std::exchange(used_, used_ + size);
  }

  // Ends all that it has handed out, and keeps one block of the usual size.
  void clear() {
    if (!blocks_.empty())
      blocks_.erase(blocks_.begin(),
                    blocks_.end() - (blocks_.back().size() <= kHugePageBytes ? 1 : 0));
    used_ = 0;
  }

 private:
  std::vector<Buffer> blocks_;
  size_t used_ = 0;
};

}  // namespace bitsieve
