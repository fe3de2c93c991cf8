#include "input/json_cutter.h"

#include "keys/ascii.h"
#include "keys/fault.h"

namespace bitsieve {

size_t JsonCutter::next(std::string_view text, size_t commas_from) {
  size_t at = at_;
  while (at < text.size()) {
    if (in_string_) {
      while (at < text.size() && text[at] != '"' && text[at] != '\\') ++at;
      if (at == text.size()) break;
      in_string_ = text[at] == '\\';
      at += in_string_ ? 2 : 1;
      continue;
    }
    const char c = text[at++];
    if (c == '"') {
      in_string_ = true;
    } else if (c == '[' || c == '{') {
      if (depth_++ < kDeepestJson)
        levels_.push_back({c, static_cast<u32>(at - 1), static_cast<u32>(at)});
    } else if ((c == ']' || c == '}') && depth_ != 0) {
      if (--depth_ < kDeepestJson) levels_.pop_back();
    } else if (c == ',' && depth_ - 1 < kDeepestJson) {
      levels_.back().member = at;
      if (at > commas_from) return at_ = at;
    } else if (c == '\n' && depth_ == 0) {
      return at_ = at;
    }
  }
  at_ = at;
  return 0;
}

std::string JsonCutter::closers() const {
  std::string closers;
  for (const Level& level : levels_) closers.insert(0, 1, level.bracket == '[' ? ']' : '}');
  return closers;
}

std::string JsonCutter::openers(std::string_view text) const {
  std::string openers;
  for (size_t i = 0; i < levels_.size(); ++i) {
    openers += levels_[i].bracket;
    if (i + 1 < levels_.size())
      openers +=
          trim_ascii(text.substr(levels_[i].member, levels_[i + 1].start - levels_[i].member));
  }
  std::erase_if(openers, [](char c) { return c == '\n' || c == '\r'; });
  return openers;
}

}  // namespace bitsieve
