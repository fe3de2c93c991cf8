#include "input/sample.h"

#include "keys/ascii.h"
#include "keys/unicode.h"
#include "simd/kernels.h"

namespace bitsieve {

void Sample::take() {
  while (source_.held().size() < wanted_ &&
         (!prompt_ || source_.held().empty() || source_.source().ready(0)) && source_.fill(wanted_))
    continue;
  whole_ = source_.has_ended() && source_.held().size() < wanted_;
  copy_ = source_.held().substr(0, wanted_);
  if (whole_ && !copy_.ends_with('\n')) copy_ += '\n';
  if (copy_.ends_with('\r')) copy_.pop_back();  // It may be half of a CRLF.
  copy_.append(kTextPadding, '\0');
}

bool Sample::extend() {
  // A header must come within this much of an input's start.
  constexpr size_t kMostExamined = kMiB;
  if (whole_ || (!is_paused() && wanted_ == kMostExamined)) return false;
  if (is_paused()) {
    source_.fill(wanted_);
  } else {
    wanted_ *= 2;
  }
  take();
  return true;
}

bool Sample::linger() {
  constexpr int kMilliseconds = 100;
  return is_paused() && source_.source().ready(kMilliseconds) && extend();
}

std::string_view Sample::text() const {
  return {copy_.data(), copy_.size() - kTextPadding};
}

bool is_remark(std::string_view line) {
  return line.starts_with('#') && (line.size() == 1 || is_ascii_space(line[1]) || line[1] == '#');
}

std::vector<Line> first_lines(std::string_view text) {
  constexpr size_t kMost = 100;
  const char end = has(text, "\n") ? '\n' : '\r';
  std::vector<Line> lines;
  u64 number = 1;
  for (size_t size = 0; lines.size() < kMost && (size = text.find(end)) != kNowhere; ++number) {
    const std::string_view line = trim(text.substr(0, size));
    text.remove_prefix(size + 1);
    if (!line.empty() && !has_any_of(line.substr(0, 1), "#!;")) lines.push_back({line, number});
  }
  return lines;
}

}  // namespace bitsieve
