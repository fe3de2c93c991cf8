#include "store/output.h"

#include <fcntl.h>
#include <unistd.h>

namespace bitsieve {
namespace {

[[noreturn]] void refuse_to_overwrite(const fs::path& path) {
  fail(ErrorCode::refused, path, "exists already, and create never overwrites; remove it first");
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
         "exists and is not a filter file, so it stays; choose another name, or remove it first");
  }
  return old;
}

// Nothing for a file that is empty, damaged or from a newer release.
std::optional<KeyRule> rule_of(const File& old) {
  std::array<u8, kHeaderBytes> page{};
  old.read_at(0, page.data(), page.size());
  try {
    return decode_header(page.data()).scheme.rule;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void check_old_file(const File& old, const Replacement& terms) {
  if (count_writers(old) != 0) {
    fail(ErrorCode::refused, old.name(),
         "has live writers, whose keys would be lost; stop them before replacing it");
  }
  const std::optional<KeyRule> rule = terms.unnamed_rule ? rule_of(old) : std::nullopt;
  if (!rule || rule == terms.unnamed_rule) return;
  const std::string wanted = to_string(*terms.unnamed_rule);
  fail(ErrorCode::refused, old.name(),
       "not replaced: its key rule is {} and the new file's would be {}, so its readers would miss "
       "keys; build with <key {}>, or give <key {}> to change the rule",
       to_string(*rule), wanted, to_string(*rule), wanted);
}

// Readers watch the epoch. It moves before the rename too, so that a crash cannot hide the new
// file.
void replace_and_tell_readers(NewFile& file, const File& old) {
  const HeaderPage head(old.duplicate(), true);
  const u64 epoch = head.word(Word::epoch) / 4 * 4;
  head.set_word(Word::epoch, epoch + 2);
  file.replace();
  head.set_word(Word::epoch, epoch + 4);
}

Blob write_blob(const File& file, const std::string& content, u64& end) {
  if (content.empty()) return {};
  file.write_at(end, content.data(), content.size());
  return {std::exchange(end, round_up(end + content.size(), kPageBytes)), content.size(),
          checksum(content.data(), content.size())};
}

// Writes the blobs and the header, and syncs the file.
void complete_file(const File& file, Contents contents) {
  Header& header = contents.header;
  u64 end = contents.end_of_segments();
  header.salted = std::ranges::any_of(contents.segments, &SegmentEntry::salt);
  header.exception_count = contents.exceptions.size();
  header.exceptions = write_blob(file, contents.exceptions.bytes(), end);
  const std::string annotations = encode_annotations(contents.annotations);
  header.attachment =
      write_blob(file, annotations.empty() ? contents.attachment : annotations, end);
  header.lists = contents.annotations.labels.size();
  // Otherwise an earlier release passes over them.
  header.annotated = header.lists != 0 || (!annotations.empty() && header.attachment_is_foreign());
  file.resize(end);

  std::array<u8, kHeaderBytes> page{};
  for (unsigned side = 0; side < kSides; ++side) {
    if (!contents.sides[side]) continue;
    header.sides |= 1 << side;
    encode_segment(row_of(side), *contents.sides[side], page.data());
  }
  encode_header(header, page.data());
  const auto put = [&](Word word, u64 value) {
    store(page.data() + static_cast<u32>(word), encode_word(word, std::min(value, kMaxWordValue)));
  };
  put(Word::epoch, 0);
  put(Word::segments, contents.segments.size());
  put(Word::writers, 0);
  put(Word::notes, contents.notes);
  put(Word::full_cells, contents.cells.full);
  const bool counted =
      !contents.segments.empty() && counts_occupied(header.scheme, contents.segments.front());
  put(Word::occupied_cells, counted ? contents.cells.occupied : 0);
  for (unsigned i = 0; i < contents.segments.size(); ++i) {
    put(key_count_word(i), contents.key_counts[i]);
    encode_segment(i, contents.segments[i], page.data());
  }
  file.write_at(0, page.data(), page.size());
  file.sync();
}

const fs::path& checked(const fs::path& path, Output::Mode mode) {
  require(!path.empty() && path != "-",
          "a filter is written to a named file, not to standard output");
  if (mode == Output::Mode::create && file_id(path)) refuse_to_overwrite(path);
  require_replaceable(path);
  return path;
}

}  // namespace

void Replacement::set_rule(KeyRule rule, std::optional<KeyRule> named) {
  require(named.value_or(rule) == rule, "<key {}> is not the new file's key rule, which is {}",
          to_string(named.value_or(rule)), to_string(rule));
  if (!named) unnamed_rule = rule;
}

void require_replaceable(const fs::path& path, const Replacement& terms) {
  if (const File old = open_old_file(path); old.is_open()) check_old_file(old, terms);
}

void publish(NewFile& file, const Replacement& terms) {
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
    check_old_file(old, terms);
    for (const FileVersion& source : terms.sources) {
      if (source.id == old.id() &&
          HeaderPage(old.duplicate(), false).word(Word::epoch) == source.epoch)
        continue;
      fail(ErrorCode::refused, file.file().name(),
           "changed while it was being read; run this again");
    }
    return terms.succeeds ? replace_and_tell_readers(file, old) : file.replace();
  }
}

u64 Contents::end_of_segments() const {
  u64 end = segments.empty() ? kHeaderBytes : segments.back().offset + segments.back().bytes();
  for (const auto& side : sides) end += side ? side->bytes() : 0;
  return end;
}

const SegmentEntry& Contents::place(SegmentEntry entry) {
  entry.offset = end_of_segments();
  key_counts.push_back(0);
  return segments.emplace_back(entry);
}

Output::Output(const fs::path& path, const Budget& budget, Mode mode)
    : budget_(budget),
      mode_(mode),
      file_(mode == Mode::memory ? NewFile() : NewFile(checked(path, mode))) {}

SegmentWriter Output::begin_segment(const SegmentEntry& entry, u64 pages) {
  require_space(entry.table_bytes() + std::min(pages, entry.pages()) * kPageBytes);
  const SegmentEntry& placed = contents.place(entry);
  file_.file().resize(contents.end_of_segments());
  return {file_.file(), placed, budget_};
}

void Output::end_segment(const SegmentWriter& writer, u64 keys) {
  contents.key_counts.back() = keys;
  contents.cells += writer.census();
}

SegmentWriter Output::begin_side(Side side, SegmentEntry entry) {
  require_space(entry.bytes());
  entry.offset = contents.end_of_segments();
  contents.sides[static_cast<unsigned>(side)] = entry;
  file_.file().resize(contents.end_of_segments());
  return {file_.file(), entry, budget_};
}

void Output::restart() {
  contents.segments.clear();
  contents.key_counts.clear();
  contents.cells = {};
  file_.file().resize(0);
}

void Output::commit(const std::function<void(File)>& examine) {
  budget_.report("saving", 0, 0);
  complete_file(file_.file(), std::move(contents));
  examine(file_.file().duplicate());
  if (mode_ == Mode::replace) {
    publish(file_, terms);
  } else if (mode_ == Mode::create && !file_.create()) {
    refuse_to_overwrite(file_.file().name());
  }
}

}  // namespace bitsieve
