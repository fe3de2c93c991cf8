#pragma once

#include <string>
#include <vector>

#include "input/stream.h"

namespace bitsieve {

// The start of an input, from which its dialect is decided. It is the same for a pipe as for a
// file, unless the job is prompt: that sees only what comes without a pause.
class Sample {
 public:
  Sample(Lookahead& source, bool prompt) : source_(source), prompt_(prompt) { take(); }

  // Waits for more. False if there is no more to see.
  bool extend();
  // If a pause has cut it short, waits a moment for more. A co-process sends nothing, since it
  // waits for an answer. False if nothing came.
  bool linger();

  // With kTextPadding readable bytes after it. It ends with a line end if the input ends there.
  std::string_view text() const;
  bool is_paused() const { return !whole_ && source_.held().size() < wanted_; }

 private:
  void take();

  Lookahead& source_;
  bool prompt_;
  size_t wanted_ = 32 * kKiB;
  std::string copy_;
  bool whole_ = false;
};

struct Line {
  std::string_view text;  // Trimmed.
  u64 number;
};

// As "# note", and not as "#tag".
bool is_remark(std::string_view line);
// The first whole lines that are neither blank nor start like a comment, up to a hundred.
std::vector<Line> first_lines(std::string_view text);

}  // namespace bitsieve
