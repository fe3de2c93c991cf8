#include "store/header_page.h"

#include <fcntl.h>

#include "format/foreign.h"
#include "kinds/kind.h"

namespace bitsieve {

std::string guess_import_options(const File& file) {
  std::string start(kForeignSampleBytes, '\0');
  start.resize(file.read_at(0, start.data(), start.size()));
  if (start.empty() || start.starts_with(kMagic)) return "";
  char last = 0;
  file.read_at(file.size() - 1, &last, 1);
  return guess_foreign_format(start, last, file.size());
}

File open_filter_file(const fs::path& path, bool writable) {
  File file = File::open(path, (writable ? O_RDWR : O_RDONLY) | O_NONBLOCK);
  const struct stat status = file.status();
  if (!S_ISREG(status.st_mode)) {
    fail(ErrorCode::not_a_filter, path, ": not a filter file: it is a folder, a pipe or a device");
  }
  std::string start(kMagic.size(), '\0');
  ::posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_RANDOM);
  start.resize(file.read_at(0, start.data(), start.size()));
  if (!start.starts_with(kMagic)) {
    std::string options = guess_import_options(file);
    // Of the systems whose files we read, only DCSO packs them itself.
    if (options.empty() && start.starts_with("\x1f\x8b") && path.stem().extension() == ".bloom")
      options = "--from dcso";
    fail(ErrorCode::not_a_filter, path, ": not a filter file",
         options.empty()
             ? "; the filter comes first, and `bitsieve build` makes one from keys"
             : concat(" of ours; try: bitsieve import ", options, " ", path, " -o FILE"));
  }
  if (static_cast<u64>(status.st_size) < kHeaderBytes) {
    fail(ErrorCode::damaged, path, ": damaged: it is cut short within its header");
  }
  return file;
}

HeaderPage::HeaderPage(File file, bool writable)
    : file_(std::move(file)),
      name_(file_.name()),
      writable_(writable),
      mapping_(file_, 0, kHeaderBytes, writable) {
  header_ = decoding([&] { return decode_header(bytes()); });
  if (!design_fault(header_.design).empty())
    damaged("its kind, hash and key rule do not go together");
}

u64 HeaderPage::update_word(Word which, const std::function<u64(u64)>& change) const {
  for (;;) {
    const u64 value = word(which);
    u64 expected = encode_word(which, value);
    const u64 wanted = encode_word(which, std::min(change(value), kMaxWordValue));
    if (wanted == expected || stored(which).compare_exchange_strong(expected, wanted)) return value;
  }
}

State HeaderPage::state() const {
  for (;;) {
    const u64 epoch = word(Word::epoch);
    if (epoch % 2 == 0) return State::sealed;
    if (live_writers() != 0) return State::writing;
    if (word(Word::epoch) == epoch) return State::unclean;
  }
}

}  // namespace bitsieve
