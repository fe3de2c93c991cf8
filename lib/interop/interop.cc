#include <fcntl.h>

#include <array>

#include "base/names.h"
#include "interop/foreign_file.h"

namespace bitsieve {
namespace {

const Foreign& foreign(Format format) {
  static constexpr std::array kTable = {&kLevelDb, &kGuava,   &kParquet,
                                        &kDcso,    &kRoaring, &kRoaring64};
  return *kTable.at(static_cast<size_t>(format));
}

void require_same_format(const fs::path& path, const char* name) {
  if (!file_id(path)) return;
  const File old = File::open(path, O_RDONLY | O_NONBLOCK);
  if (S_ISREG(old.status().st_mode) &&
      (old.size() == 0 ||
       (guess_import_options(old) + " ").starts_with(concat("--from ", name, " ")))) {
    return;
  }
  fail(ErrorCode::refused, path, ": exists and is not a ", name,
       " file, so it stays; choose another name, or remove it first");
}

}  // namespace

Format parse_format(std::string_view name) {
  std::vector<Named<Format>> names;
  for (int i = 0; i <= static_cast<int>(Format::roaring64); ++i) {
    names.push_back({static_cast<Format>(i), foreign(static_cast<Format>(i)).name});
  }
  return value_in(names, name, "format");
}

Info import_file(Format format, const fs::path& source, const fs::path& file,
                 const ImportOptions& options) {
  const Budget budget(options.resources, file);
  Output output(file, budget);
  // LevelDB's form has no header, so its first bits can look like the mark of an archive.
  ForeignFile input(source, foreign(format).name, format != Format::leveldb, budget);
  foreign(format).read(input, options.funnel, output, budget);
  if (input.left() != 0) input.malformed("it has ", input.left(), " bytes after its end");
  return output.commit();
}

void export_file(Format format, const fs::path& file, const Sink& out, const Resources& resources) {
  const Store store(file, resources);
  store.prepare_scan();
  foreign(format).write(store, out);
}

void export_file(Format format, const fs::path& file, const fs::path& destination,
                 const Resources& resources) {
  if (destination.extension() == ".gz") {
    fail(ErrorCode::invalid_argument, destination,
         ": export does not compress; pipe -o - through gzip");
  }
  require_same_format(destination, foreign(format).name);
  NewFile copy(destination);
  WriteBehind behind(copy.file(), Budget(resources, destination).cache_room, true);
  u64 size = 0;
  const Sink append = [&](std::string_view bytes) {
    copy.file().write_at(size, bytes.data(), bytes.size());
    behind.advance(size += bytes.size(), bytes.size());
  };
  export_file(format, file, append, resources);
  copy.file().sync();
  if (!copy.create()) {
    require_same_format(destination, foreign(format).name);
    copy.replace();
  }
}

}  // namespace bitsieve
