#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "simd/kernels.h"

namespace bitsieve {

// Room for the rewritten texts of one batch. They stay in place until clear(). After what take()
// and copy() give, kTextPadding bytes can be read.
class StringPool {
 public:
  char* take(size_t size) {
    if (blocks_.empty() || used_ + size + kTextPadding > blocks_.back().size()) [[unlikely]] {
      blocks_.emplace_back(std::max(size + kTextPadding, std::min(kLargestBlock, 256 + 2 * used_)),
                           '\0');
      used_ = 0;
    }
    return blocks_.back().data() + std::exchange(used_, used_ + size);
  }

  std::string_view copy(std::string_view text) {
    char* const room = take(text.size());
    return {room, text.copy(room, text.size())};
  }

  // The start of `text`, which it takes whole if that is long.
  std::string_view keep(std::string& text, size_t size) {
    if (size <= kLargestBlock) return copy({text.data(), size});
    used_ = blocks_.emplace_back(std::exchange(text, {})).size();
    return {blocks_.back().data(), size};
  }

  // It keeps a block for the next batch.
  void clear() {
    if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    if (!blocks_.empty() && blocks_.back().size() > kLargestBlock) blocks_.clear();
    used_ = 0;
  }

  void release() { blocks_.clear(); }

 private:
  static constexpr size_t kLargestBlock = kMiB;  // But for one that holds a single text.

  boost::container::small_vector<std::string, 2> blocks_;
  size_t used_ = 0;
};

}  // namespace bitsieve
