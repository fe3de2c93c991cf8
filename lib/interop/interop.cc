#include <fcntl.h>

#include <array>

#include "base/names.h"
#include "interop/foreign_file.h"
#include "kinds/describe.h"
#include "kinds/table.h"
#include "os/access.h"

namespace bitsieve {
namespace {

const Foreign& foreign(Format format) {
  static constexpr std::array kTable = {&kLevelDb, &kGuava,   &kParquet,
                                        &kDcso,    &kRoaring, &kRoaring64};
  return *kTable.at(static_cast<size_t>(format));
}

// An export in a format that cannot be recognised has a digest of its bytes in this attribute.
constexpr const char* kExportMark = "user.bitsieve.export";

std::string digest_of(const File& file) {
  std::string piece(kMiB, '\0');
  u64 digest = 0;
  for (u64 at = 0, size = file.size(); at < size; at += piece.size())
    digest = mix(digest ^ checksum(piece.data(), file.read_at(at, piece.data(), piece.size())));
  return phrase("{}", digest);
}

bool has_format(const File& old, const Foreign& format, const Budget& budget) {
  if (format.recognises == nullptr) {
    const std::optional<std::string> mark = attribute(old.name(), kExportMark);
    return mark && mark == digest_of(old);
  }
  try {
    ForeignFile file(old.name(), format.name, false, budget);
    return format.recognises(file);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_key) throw;
    return false;
  }
}

void require_replaceable(const fs::path& path, const Foreign& format, const Budget& budget,
                         bool force) {
  if (!file_id(path)) return;
  const File old = File::open(path, O_RDONLY | O_NONBLOCK);
  if (!S_ISREG(old.status().st_mode))
    fail(ErrorCode::refused, path,
         "is a folder, a pipe or a device[; <output -> writes to standard output]");
  if (force || old.size() == 0 || has_format(old, format, budget)) return;
  fail(ErrorCode::refused, path,
       "exists and is not known to be a {} file, so it stays; choose another name, or replace it "
       "with <force>",
       format.name);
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
  foreign(format).read(input, options.funnel, output);
  if (input.left() != 0) input.malformed("it has {} bytes after its end", input.left());
  output.terms.set_rule(output.contents.header.scheme.rule, options.key);
  return commit(output);
}

void export_file(Format format, const fs::path& file, const Sink& out, const Resources& resources) {
  const Store store(file, find_kind, resources);
  const Scan scan(store);
  foreign(format).write(store, out);
}

void export_file(Format format, const fs::path& file, const fs::path& destination,
                 const Resources& resources, bool force) {
  if (destination.extension() == ".gz") {
    fail(ErrorCode::invalid_argument, destination,
         "export does not compress[; pipe <output -> through gzip]");
  }
  const Budget budget(resources, destination);
  require_replaceable(destination, foreign(format), budget, force);
  NewFile copy(destination);
  WriteBehind behind(copy.file(), budget.cache_room, true);
  u64 size = 0;
  const Sink append = [&](std::string_view bytes) {
    copy.file().write_at(size, bytes.data(), bytes.size());
    behind.advance(size += bytes.size(), bytes.size());
  };
  export_file(format, file, append, resources);
  // Where the filesystem has no attributes, the next export needs `force`.
  if (foreign(format).recognises == nullptr)
    set_attribute(copy.file(), kExportMark, digest_of(copy.file()));
  copy.file().sync();
  if (!copy.create()) {
    require_replaceable(destination, foreign(format), budget, force);
    copy.replace();
  }
}

}  // namespace bitsieve
