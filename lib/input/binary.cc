// The formats that people have their keys in, and that are not read.
#include "base/message.h"
#include "format/header.h"
#include "input/stream.h"

namespace bitsieve {

void refuse_binary(Lookahead& source, const fs::path& name) {
  using namespace std::string_view_literals;
  constexpr auto kFormats = std::to_array<std::pair<std::string_view, const char*>>({
      {kMagic, "this is a filter file, not a list of keys"},
      {"PAR1\x15",
       "this is a Parquet file; pipe it in as CSV with a <column NAME>, as from: duckdb -csv -c "
       "\"from 'FILE.parquet'\""},
      {"\xd0\xcf\x11\xe0\xa1\xb1", kWorkbook},
      {"SQLite format 3\0"sv, "this is a SQLite database; pipe in what `sqlite3` selects from it"},
      {"7z\xbc\xaf\x27\x1c", "7z is not read; pipe it through `7z e -so`"},
      {"Rar!\x1a\x07", "RAR is not read; pipe it through `unrar p -inul`"},
      {"\x04\x22\x4d\x18", "LZ4 is not read; pipe it through `lz4 -d`"},
  });
  for (const auto& [magic, cause] : kFormats) {
    if (source.starts_with(magic)) fail(ErrorCode::bad_key, name, "{}", cause);
  }
  constexpr size_t kTarMagicAt = 257;
  if (const std::string_view start = source.held(); start.size() > kTarMagicAt &&
                                                    start[kTarMagicAt - 1] == '\0' &&
                                                    start.substr(kTarMagicAt).starts_with("ustar"))
    fail(ErrorCode::bad_key, name, "this is a tar archive; pipe it in from `tar -xOf`");
}

}  // namespace bitsieve
