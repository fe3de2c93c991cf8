#include "lookup/current_file.h"

#include <fcntl.h>

#include <limits>
#include <thread>

#include "kinds/table.h"

namespace bitsieve {
namespace {

std::optional<std::pair<FileId, i64>> look_up_path(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(FileId{status.st_dev, status.st_ino}, nanoseconds(status.st_ctim));
}

}  // namespace

CurrentFile::View::View(File file, i64 time, const CurrentFile& owner)
    : store(std::move(file), find_kind, owner.options_.resources),
      direct(store),
      // A file that an add rebuilds is made with epoch 0, and may have been succeeded
      // since it was opened.
      epoch(store.kind().is_rebuilt() ? encode_word(Word::epoch, 0)
                                      : store.stored(Word::epoch).load()),
      may_be_copied(is_on_overlay(store.file())),
      changed_at(time) {
  store.segments();
  if (owner.stays_open_) return;
  if (store.header().exception_count != 0) store.exceptions();
  if (store.is_labelled()) store.annotations();
  store.freeze();
}

CurrentFile::CurrentFile(const fs::path& path, OpenOptions options, bool stays_open)
    : path_(path), options_(std::move(options)), stays_open_(stays_open) {
  next_look_ = coarse_time() + kNanosecondsBetweenLooks;
  const auto found = look_up_path(path);
  move_to(std::make_shared<View>(open_filter_file(path, false), found ? found->second : 0, *this));
  const View& view = *current_;
  moves_ = !stays_open || options_.follow || view.may_be_copied || view.store.kind().is_rebuilt();
  if (moves_) path_ = fs::absolute(path);
  if (!moves_) fixed_ = view.direct;
}

std::shared_ptr<const Store> CurrentFile::store(bool at_once) const {
  if (at_once && options_.follow) look();
  return with_view([](const View& view) {
    return std::shared_ptr<const Store>(view.shared_from_this(), &view.store);
  });
}

void CurrentFile::move_to(std::shared_ptr<View> next) const {
  current_ = views_.emplace_back(std::move(next)).get();
}

void CurrentFile::look() const {
  const u64 own = fork_count() + 1;
  while (looker_.exchange(own) == own) {
    // While one thread verifies a swap, the others go on with the old file. It lacks no add.
    const Hazard hazard;
    const View& view = hazard.hold(current_);
    if (!view.may_be_succeeded() && !view.may_be_copied) return;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  std::optional<Error> rejection;
  {
    const auto unlock = [this](const void*) { looker_ = 0; };
    const std::unique_ptr<const void, decltype(unlock)> guard(this, unlock);
    const i64 start = coarse_time();
    look_for_copy();
    rejection = look_at_path();
    next_look_ = start + kNanosecondsBetweenLooks;
    std::erase_if(views_, [&](const auto& view) {
      return view.get() != current_ && !Hazard::is_held(view.get());
    });
  }
  if (rejection && options_.on_rejected) options_.on_rejected(*rejection);
}

void CurrentFile::look_for_copy() const {
  View& view = *current_;
  if (!view.may_be_copied) return;
  const File reopened =
      stays_open_ ? File() : File::try_open(path_, O_RDONLY | O_NONBLOCK, 0, path_);
  const File& file = stays_open_ ? view.store.file() : reopened;
  if (!stays_open_ && (!file.is_open() || file.id() != view.store.id())) return;
  const i64 changed_at = nanoseconds(file.status().st_ctim);
  if (changed_at == view.changed_at) return;
  // A mapping that shows a writer is of the upper layer already.
  if (view.store.kind().facts.in_place && view.store.stored(Word::epoch) != view.epoch) {
    view.may_be_copied = false;
    return;
  }
  const bool written = count_writers(file) != 0;
  File copy = open_filter_file(file_id(path_) == view.store.id() ? path_ : file.own_path(), false);
  auto next = std::make_shared<View>(copy.duplicate(file.name()), changed_at, *this);
  if (next->store.id() != view.store.id())
    return look_for_copy();  // The path was swapped just now.
  next->may_be_copied = !written;
  move_to(std::move(next));
}

// Returns why a new file is not used, the first time.
std::optional<Error> CurrentFile::look_at_path() const {
  View& view = *current_;
  const u64 epoch = view.store.word(Word::epoch);
  const bool succeeded = view.is_outgrown() || (view.store.kind().is_rebuilt() &&
                                                encode_word(Word::epoch, epoch) != view.epoch);
  if (!succeeded && !options_.follow) return std::nullopt;
  const auto found = look_up_path(path_);
  if (found
          ? found->first == view.store.id() && view.store.is_wholly_intact() && !view.is_outgrown()
          : !succeeded) {
    // It has kept this name, and the add replaced another of its names, if any.
    if (succeeded && !is_being_succeeded(epoch)) view.epoch = encode_word(Word::epoch, epoch);
    return std::nullopt;
  }
  if (!succeeded && found == rejected_ && coarse_time() < next_try_) return std::nullopt;
  try {
    Resources quiet = options_.resources;
    quiet.progress = nullptr;
    File file = open_filter_file(path_, false);
    const Store trial(file.duplicate(), find_kind, quiet);
    const KeyScheme& scheme = view.store.scheme();
    if (trial.scheme().rule != scheme.rule || trial.scheme().funnel != scheme.funnel) {
      fail(ErrorCode::refused, path_, "the new file has the key rule {}, not {}",
           to_string(trial.scheme().rule), to_string(scheme.rule));
    }
    if (options_.follow && !(view.is_outgrown() && trial.id() == view.store.id()))
      verify_store(trial, trial.budget());
    move_to(std::make_shared<View>(std::move(file), found ? found->second : 0, *this));
  } catch (const Error& error) {
    // The old file lacks keys that were added, so it must not answer in the new one's place.
    if (succeeded) throw;
    // A lack of descriptors or memory is no fault of the file, so that is tried again.
    next_try_ = error.code() == ErrorCode::io ? coarse_time() + 100 * kNanosecondsBetweenLooks
                                              : std::numeric_limits<i64>::max();
    if (std::exchange(rejected_, found) != found) return error;
  }
  return std::nullopt;
}

}  // namespace bitsieve
