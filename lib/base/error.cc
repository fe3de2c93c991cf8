#include <algorithm>

#include "base/message.h"

namespace bitsieve {
namespace {

// As the member of a struct.
std::string spell_for_cpp(OptionUse option) {
  std::string name(option.name == "null" ? "nul_terminated" : option.name);
  std::ranges::replace(name, '-', '_');
  return phrase("`{}{}{}`", name, option.value.empty() ? "" : " = ", option.value);
}

// `text` starts just after the option's mark.
OptionUse option_at(std::string_view text) {
  text = text.substr(0, text.find(kEndOfOption));
  const size_t blank = std::min(text.find(' '), text.size());
  return {text.substr(0, blank), text.substr(std::min(blank + 1, text.size()))};
}

}  // namespace

struct Error::Details {
  ErrorCode code;
  fs::path path;
  u64 line;
  std::string text;
  int system_error;

  std::string message(const Spelling& spelling) const {
    std::string out =
        path.empty() ? "" : phrase("{}{}: ", path, line != 0 ? phrase(":{}", line) : "");
    size_t clause = 0;
    bool lacking = false;
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] == kClause) {
        clause = out.size();
        lacking = false;
      } else if (text[at] == kEndOfClause) {
        if (lacking) out.resize(clause);
      } else if (text[at] == kOption) {
        const OptionUse option = option_at(std::string_view(text).substr(at + 1));
        const std::string word = spelling ? spelling(option) : spell_for_cpp(option);
        lacking |= word.empty();
        out += word.empty() ? spell_for_cpp(option) : word;
        at = std::min(text.find(kEndOfOption, at), text.size());
      } else {
        out += text[at];
      }
    }
    return out;
  }
};

Error::Error(std::shared_ptr<const Details> details)
    : std::runtime_error(details->message({})), details_(std::move(details)) {}

Error::Error(ErrorCode code, fs::path path, std::uint64_t line, std::string text, int system_error)
    : Error(std::make_shared<Details>(
          Details{code, std::move(path), line, std::move(text), system_error})) {}

Error::Error(ErrorCode code, const std::string& message, int system_error)
    : Error(code, {}, 0, message, system_error) {}

ErrorCode Error::code() const noexcept {
  return details_->code;
}
int Error::system_error() const noexcept {
  return details_->system_error;
}
const fs::path& Error::path() const noexcept {
  return details_->path;
}
std::uint64_t Error::line() const noexcept {
  return details_->line;
}
std::string Error::message(const Spelling& spelling) const {
  return details_->message(spelling);
}

std::string Error::option() const {
  // The cure follows the cause, after a semicolon.
  const std::string_view text = details_->text;
  const size_t in_cure = text.find(kOption, text.find("; "));
  const size_t at = in_cure != std::string_view::npos ? in_cure : text.find(kOption);
  return at != std::string_view::npos ? std::string(option_at(text.substr(at + 1)).name) : "";
}

Error Error::about(const fs::path& file) const {
  return path().empty() ? Error(code(), file, line(), details_->text, system_error()) : *this;
}

}  // namespace bitsieve
