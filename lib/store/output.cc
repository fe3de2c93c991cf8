#include "store/output.h"

#include <fcntl.h>
#include <unistd.h>

#include "store/describe.h"

namespace bitsieve {
namespace {

[[noreturn]] void refuse_to_overwrite(const fs::path& path) {
  fail(ErrorCode::refused, path, ": exists already, and create never overwrites; remove it first");
}

// Not open if the path names nothing.
File open_old_file(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return {};
  File old;
  std::string start(kMagic.size(), '\0');
  if (S_ISREG(status.st_mode)) {
    old = File::open(path, O_NONBLOCK | (::access(path.c_str(), W_OK) == 0 ? O_RDWR : O_RDONLY));
    start.resize(old.read_at(0, start.data(), start.size()));
  }
  if (!start.empty() && start != kMagic) {
    fail(ErrorCode::refused, path,
         ": exists and is not a filter file, so it stays; choose another name, or remove it first");
  }
  return old;
}

void require_no_writers(const File& old) {
  if (count_writers(old) == 0) return;
  fail(ErrorCode::refused, old.name(),
       ": has live writers, whose keys would be lost; stop them before replacing it");
}

Blob write_blob(const File& file, const std::string& content, u64& end) {
  if (content.empty()) return {};
  file.write_at(end, content.data(), content.size());
  return {std::exchange(end, round_up(end + content.size(), kPageBytes)), content.size(),
          checksum(content.data(), content.size())};
}

const fs::path& checked(const fs::path& path, Output::Mode mode) {
  if (path.empty() || path == "-") {
    fail(ErrorCode::invalid_argument,
         "a filter is written to a named file, not to standard output");
  }
  if (mode == Output::Mode::create && file_id(path)) refuse_to_overwrite(path);
  require_replaceable(path);
  return path;
}

}  // namespace

void require_replaceable(const fs::path& path) {
  if (const File old = open_old_file(path); old.is_open()) require_no_writers(old);
}

void publish(NewFile& file, std::span<const Witness> sources) {
  for (;;) {
    const File old = open_old_file(file.target());
    if (!old.is_open()) {
      if (file.create()) return;
      continue;
    }
    // A descriptor that cannot write can still take a shared lock, which keeps writers out.
    const ByteLock gate(old, kGateLock,
                        (::fcntl(old.descriptor(), F_GETFL) & O_ACCMODE) == O_RDONLY);
    if (file_id(file.target()) != old.id()) continue;
    require_no_writers(old);
    for (const Witness& source : sources) {
      if (source.id == old.id() &&
          HeaderPage(old.duplicate(), false).word(Word::epoch) == source.epoch)
        continue;
      fail(ErrorCode::refused, file.file().name(),
           ": changed while it was being read; run this again");
    }
    return file.replace();
  }
}

u64 Contents::end_of_segments() const {
  return segments.empty() ? kHeaderBytes
                          : segments.back().offset + segments.back().bytes(header.design.kind);
}

const SegmentEntry& Contents::place(SegmentEntry entry) {
  entry.offset = end_of_segments();
  key_counts.push_back(0);
  return segments.emplace_back(entry);
}

void complete_file(const File& file, Contents contents) {
  Header& header = contents.header;
  u64 end = contents.end_of_segments();
  const std::string exceptions = contents.exceptions.encode();
  if (exceptions.size() > kMaxExceptionBytes) {
    fail(ErrorCode::invalid_argument, "the exceptions take more than the limit of ",
         size_text(kMaxExceptionBytes));
  }
  header.exception_count = contents.exceptions.keys().size();
  header.exceptions = write_blob(file, exceptions, end);
  header.attachment = write_blob(file, contents.attachment, end);
  file.resize(end);

  std::array<u8, kHeaderBytes> page{};
  encode_header(header, page.data());
  const auto put = [&](Word word, u64 value) {
    store(page.data() + static_cast<u32>(word), encode_word(word, std::min(value, kMaxWordValue)));
  };
  put(Word::epoch, 0);
  put(Word::segments, contents.segments.size());
  put(Word::writers, 0);
  put(Word::notes, contents.notes);
  put(Word::full_cells, contents.cells.full);
  put(Word::occupied_cells, header.design.kind == Kind::counting ? contents.cells.occupied : 0);
  for (unsigned i = 0; i < contents.segments.size(); ++i) {
    put(key_count_word(i), contents.key_counts[i]);
    encode_segment(header.design.kind, i, contents.segments[i], page.data());
  }
  file.write_at(0, page.data(), page.size());
  file.sync();
}

Output::Output(const fs::path& path, const Budget& budget, Mode mode)
    : budget_(budget), mode_(mode), file_(checked(path, mode)) {}

SegmentWriter Output::begin_segment(const SegmentEntry& entry, u64 pages) {
  const Kind kind = contents.header.design.kind;
  require_space(entry.table_bytes(kind) + std::min(pages, entry.pages(kind)) * kPageBytes);
  const SegmentEntry& placed = contents.place(entry);
  file_.file().resize(contents.end_of_segments());
  return {file_.file(), kind, placed, budget_.cache_room};
}

void Output::end_segment(const SegmentWriter& writer, u64 keys) {
  contents.key_counts.back() = keys;
  contents.cells += writer.census();
}

void Output::restart() {
  contents.segments.clear();
  contents.key_counts.clear();
  contents.cells = {};
  file_.file().resize(0);
}

Info Output::commit(std::span<const Witness> sources) {
  budget_.report("saving", 0, 0);
  complete_file(file_.file(), std::move(contents));
  Info info = describe(Store(file_.file().duplicate()));
  if (mode_ == Mode::replace) {
    publish(file_, sources);
  } else if (!file_.create()) {
    refuse_to_overwrite(file_.file().name());
  }
  return info;
}

}  // namespace bitsieve
