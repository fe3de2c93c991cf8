// Finds where JSON can be cut, without parsing it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"

namespace bitsieve {

class JsonCutter {
 public:
  // Goes on through a text that has grown since the last call. Returns the offset after the next
  // line end that is outside all values, or after the next comma from `commas_from` on; or 0.
  size_t next(std::string_view text, size_t commas_from = kMaxU64);

  // After a comma: what closes the values that are open there, and what opens them again. The two
  // documents that this makes have the same values on each path as the one.
  std::string closers() const;
  std::string openers(std::string_view text) const;

 private:
  struct Level {
    char bracket;
    u32 start;   // Of the value.
    u32 member;  // Where the present member starts, with its name.
  };

  std::vector<Level> levels_;
  size_t depth_ = 0;  // It may be beyond the levels that are kept.
  size_t at_ = 0;
  bool in_string_ = false;
};

inline constexpr size_t kDeepestJson = 256;

}  // namespace bitsieve
