#include "labels/list_names.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/message.h"

namespace bitsieve {

std::vector<std::string> list_names(std::span<const fs::path> files) {
  constexpr std::array kArchives = {".gz", ".zst", ".xz", ".bz2", ".zip"};
  std::vector<std::string> names;
  std::map<std::string, const fs::path*> owners;
  for (const fs::path& file : files) {
    const bool is_packed = std::ranges::count(kArchives, file.extension().native()) != 0;
    const std::string& name = names.emplace_back((is_packed ? file.stem() : file).stem());
    const fs::path& owner = *owners.emplace(name, &file).first->second;
    if (owner != file && file_id(owner) != file_id(file)) {
      fail(ErrorCode::invalid_argument,
           "{} and {} would both be called {}; rename one, or give a link of another name to it",
           owner, file, quote(name));
    }
  }
  return names;
}

std::string escaped_name(std::string_view name) {
  std::string text;
  for (const char c : name) {
    text += c == ',' ? "\\x2c" : c == '\\' ? "\\x5c" : std::string_view(&c, 1);
  }
  return printable(text);
}

}  // namespace bitsieve
