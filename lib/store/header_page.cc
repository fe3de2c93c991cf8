#include "store/header_page.h"

#include <fcntl.h>

#include "format/foreign.h"
#include "os/page_cache.h"

namespace bitsieve {
namespace {

// The command that most likely imports a regular file; empty if none would.
std::string guess_import(const File& file) {
  std::string start(kForeignSampleBytes, '\0');
  start.resize(file.read_at(0, start.data(), start.size()));
  if (start.empty() || start.starts_with(kMagic)) return "";
  char last = 0;
  file.read_at(file.size() - 1, &last, 1);
  return guess_foreign_format(start, last, file.size());
}

}  // namespace

File checked_filter_file(File file) {
  const fs::path& path = file.name();
  const struct stat status = file.status();
  if (!S_ISREG(status.st_mode)) {
    fail(ErrorCode::not_a_filter, path, "not a filter file: it is a folder, a pipe or a device");
  }
  std::string start(kMagic.size(), '\0');
  start.resize(file.read_at(0, start.data(), start.size()));
  if (!start.starts_with(kMagic)) {
    std::string command = guess_import(file);
    // Of the systems whose files we read, only DCSO packs them itself.
    if (command.empty() && start.starts_with("\x1f\x8b") && path.stem().extension() == ".bloom")
      command = "bitsieve import --from dcso";
    fail(ErrorCode::not_a_filter, path, "not a filter file{}",
         command.empty() ? "; the filter comes first, and `bitsieve build` makes one from keys"
                         : phrase(" of ours; try: {} {} -o FILE", command, path));
  }
  if (static_cast<u64>(status.st_size) < kHeaderBytes) {
    fail(ErrorCode::damaged, path, "damaged: it is cut short within its header");
  }
  return file;
}

File open_filter_file(const fs::path& path, bool writable) {
  File opened = File::open(path, (writable ? O_RDWR : O_RDONLY) | O_NONBLOCK);
  ::posix_fadvise(opened.descriptor(), 0, 0, POSIX_FADV_RANDOM);
  File file = checked_filter_file(std::move(opened));
  // A live writer has done the waiting.
  if (writable && is_on_overlay(file) && count_writers(file) == 0) wait_for_readers_to_look(file);
  return file;
}

HeaderPage::HeaderPage(File file, bool writable) : HeaderPage(file.status(), file, writable) {}

HeaderPage::HeaderPage(const struct stat& status, File& file, bool writable)
    : file_(std::move(file)),
      name_(file_.name()),
      id_{status.st_dev, status.st_ino},
      first_size_(status.st_size),
      sparse_(is_mostly_holes(status)),
      writable_(writable),
      mapping_(file_, 0, kHeaderBytes, writable),
      fixed_checksum_(plain(kFixedChecksumAt)) {
  header_ = decoding([&] { return decode_header(bytes()); });
}

State HeaderPage::state() const {
  for (;;) {
    const u64 epoch = word(Word::epoch);
    if (epoch % 2 == 0) return State::sealed;
    if (live_writers() != 0) return State::writing;
    if (word(Word::epoch) == epoch) return State::unclean;
  }
}

u64 HeaderPage::cache_voucher() const {
  // The top bit keeps it apart from every epoch.
  if (cache_voucher_ == 0) {
    if (const std::optional<u64> id = page_cache_id(id_)) cache_voucher_ = *id | u64{1} << 63;
  }
  return cache_voucher_;
}

bool HeaderPage::marks_are_complete() const {
  const u64 voucher = plain(kVoucherAt);
  return voucher != 0 && (voucher == word(Word::epoch) || voucher == cache_voucher());
}

bool HeaderPage::any_flag(Flag flag, bool alive) const {
  for (u64 writer = 0; writer < kMaxWriters; ++writer) {
    if (writer % 32 == 0 && plain(kFlagsAt + writer / 4) == 0) {
      writer += 31;
      continue;
    }
    const auto raised = [&] { return (flags_of(writer) & bit_of(writer, flag)) != 0; };
    // A writer that has just left lowered its flags before it unlocked.
    if (raised() && (file_.count_locks(kFirstFlaggedLock + writer, 1) != 0) == alive && raised())
      return true;
  }
  return false;
}

bool HeaderPage::died_while_counting() const {
  // A writer locks before it counts itself in, and unlocks after it counts itself out.
  for (;;) {
    const u64 epoch = word(Word::epoch);
    const u64 writers = word(Word::writers);
    // Flags never go to disk, so they tell nothing where the marks may have been lost.
    const bool died = epoch % 2 != 0 && (any_flag(Flag::counting, false) ||
                                         (!marks_are_complete() && writers > live_writers()));
    if (!died || (word(Word::writers) == writers && word(Word::epoch) == epoch)) return died;
  }
}

void HeaderPage::overwritten() const {
  fail(ErrorCode::damaged, name_,
       "was overwritten while it was in use; replace a live file with `bitsieve install` or mv, "
       "never with cp");
}

}  // namespace bitsieve
