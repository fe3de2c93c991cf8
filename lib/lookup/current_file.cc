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

// Checks and maps its pages now, so that no lookup has to.
void warm_up(const Store& store, const std::atomic<bool>* ending) {
  for (const Segment* segment : store.segments()) {
    segment->note_lookups(segment->pages() + kBatchKeys);
    for (u64 first = 0; first < segment->pages() && !*ending; first += kWindowPages)
      segment->scan(
          first, std::min(kWindowPages, segment->pages() - first), [](u64, const u8*) {}, true);
  }
}

}  // namespace

void CurrentFile::Lock::lock() {
  const u64 own = fork_count() + 1;
  while (holder_.exchange(own) == own) std::this_thread::sleep_for(std::chrono::microseconds(20));
}

CurrentFile::View::View(File file, i64 time, const CurrentFile& owner, bool is_copy)
    : store(std::move(file), find_kind, owner.options_.resources),
      // A file that an add rebuilds is made with epoch 0, and may have been succeeded since it was
      // opened.
      epoch(store.kind().is_rebuilt() && !owner.path_.empty() ? encode_word(Word::epoch, 0)
                                                              : store.stored(Word::epoch).load()),
      may_be_copied(!is_copy && !owner.path_.empty() &&
                    (store.kind().facts.in_place || store.kind().is_rebuilt()) &&
                    is_on_overlay(store.file())),
      changed_at(time) {
  attach(store, may_be_copied ? &owner.next_look_ : nullptr);
  if (owner.stays_open_) return;
  if (store.header().exception_count != 0) store.exceptions();
  if (store.is_labelled()) store.annotations();
  store.freeze();
}

CurrentFile::CurrentFile(const fs::path& path, OpenOptions options, bool stays_open)
    : path_(path),
      options_(std::move(options)),
      stays_open_(stays_open),
      next_look_(coarse_time() + kNanosecondsBetweenLooks) {
  const auto found = look_up_path(path);
  move_to(std::make_shared<View>(open_filter_file(path, false), found ? found->second : 0, *this));
  View& view = *views_.back();
  if (stays_open && !options_.follow && !view.may_be_copied && !view.store.kind().is_rebuilt()) {
    fixed_ = &view;
    return;
  }
  path_ = fs::absolute(path);
  if (!options_.follow || !options_.in_background) return;
  watch_.emplace([this](const std::atomic<bool>& ending) {
    try {
      look_for_swap(&ending);
    } catch (const std::exception&) {
      // The present file is at fault, which its lookups will report.
    }
  });
}

CurrentFile::CurrentFile(File file, OpenOptions options) : options_(std::move(options)) {
  require(!options_.follow, "only a path can be followed");
  move_to(std::make_shared<View>(checked_filter_file(std::move(file)), 0, *this));
  if (!views_.back()->store.kind().is_rebuilt()) fixed_ = views_.back().get();
}

std::shared_ptr<const Store> CurrentFile::store(bool at_once) const {
  if (at_once) refresh();
  const std::shared_ptr<View> now = view();
  return {now, &now->store};
}

void CurrentFile::refresh() const {
  if (!options_.follow) return;
  look_for_swap(nullptr);
  if (has_news_) catch_up();
}

std::optional<Error> CurrentFile::rejection() const {
  const std::lock_guard lock(moving_);
  return rejection_;
}

void CurrentFile::move_to(std::shared_ptr<View> next) const {
  const auto no_fork = hold_off_forks();
  next->set_closed(has_news_);
  current_ = views_.emplace_back(std::move(next)).get();
}

void CurrentFile::free_old_views() const {
  std::vector<std::shared_ptr<View>> unused;  // They are unmapped once the locks are free.
  const std::lock_guard lock(moving_);
  if (views_.size() == 1) return;
  const auto no_fork = hold_off_forks();
  for (std::shared_ptr<View>& view : std::span(views_).first(views_.size() - 1)) {
    if (!Hazard::is_held(static_cast<const detail::Shortcut*>(view.get())) && view.use_count() == 1)
      unused.push_back(std::move(view));
  }
  std::erase(views_, nullptr);
}

void CurrentFile::catch_up() const {
  std::optional<Error> news;
  {
    const std::lock_guard lock(moving_);
    const i64 start = coarse_time();
    move_to_copy();
    move_to_successor();
    next_look_ = start + kNanosecondsBetweenLooks;
    if (has_news_.exchange(false)) news = rejection_;
    views_.back()->set_closed(false);
  }
  if (!watch_) free_old_views();
  if (news && options_.on_rejected) options_.on_rejected(*news);
}

void CurrentFile::move_to_copy() const {
  View& view = *views_.back();
  if (!view.may_be_copied) return;
  const File reopened =
      stays_open_ ? File() : File::try_open(path_, O_RDONLY | O_NONBLOCK, 0, path_);
  const File& file = stays_open_ ? view.store.file() : reopened;
  if (!stays_open_ && (!file.is_open() || file.id() != view.store.id())) return;
  const i64 changed_at = nanoseconds(file.status().st_ctim);
  if (changed_at == view.changed_at) return;
  // Only the upper layer has writers.
  const bool written =
      (view.store.kind().facts.in_place && view.store.stored(Word::epoch) != view.epoch) ||
      count_writers(file) != 0;
  File copy = open_filter_file(file_id(path_) == view.store.id() ? path_ : file.own_path(), false);
  auto next = std::make_shared<View>(copy.duplicate(file.name()), changed_at, *this, written);
  // Unless the path was swapped just now.
  next->store.id() == view.store.id() ? move_to(std::move(next)) : move_to_copy();
}

std::shared_ptr<CurrentFile::View> CurrentFile::open_like(const View& old, i64 time) const {
  auto next = std::make_shared<View>(open_filter_file(path_, false), time, *this);
  const KeyScheme& before = old.store.scheme();
  const KeyScheme& now = next->store.scheme();
  if (now.rule != before.rule || now.funnel != before.funnel)
    fail(ErrorCode::refused, path_, "the new file has the key rule {}, not {}", to_string(now.rule),
         to_string(before.rule));
  return next;
}

// The old file lacks keys that were added, so it must not answer if this throws.
void CurrentFile::move_to_successor() const {
  View& view = *views_.back();
  const u64 epoch = view.store.word(Word::epoch);
  if (!view.may_be_succeeded()) return;
  if (path_.empty())
    fail(ErrorCode::refused, view.store.name(),
         "has been changed, which made a new file; open that");
  const auto found = look_up_path(path_);
  if (!found || found->first != view.store.id() || !view.store.is_wholly_intact() ||
      view.is_outgrown())
    return move_to(open_like(view, found ? found->second : 0));
  // It has kept this name, and the add replaced another of its names, if any.
  if (!is_being_succeeded(epoch)) view.epoch = encode_word(Word::epoch, epoch);
}

void CurrentFile::reject(const Version& version, const Error& error) const {
  // A lack of descriptors or memory is no fault of the file, so that is tried again.
  next_try_ = error.code() == ErrorCode::io ? coarse_time() + 100 * kNanosecondsBetweenLooks
                                            : std::numeric_limits<i64>::max();
  if (std::exchange(rejected_, version) == version) return;
  const std::lock_guard lock(moving_);
  const auto no_fork = hold_off_forks();
  rejection_ = error;
  has_news_ = static_cast<bool>(options_.on_rejected);
  views_.back()->set_closed(has_news_);
}

void CurrentFile::look_for_swap(const std::atomic<bool>* ending) const {
  free_old_views();
  const std::lock_guard swapping(swapping_);
  std::unique_lock moving(moving_);
  const std::shared_ptr<View> old = views_.back();
  moving.unlock();
  const auto found = look_up_path(path_);
  if (!found || (found == rejected_ && coarse_time() < next_try_)) return;
  std::shared_ptr<View> next;
  try {
    if (found->first != old->store.id() || !old->store.is_wholly_intact()) {
      next = open_like(*old, found->second);
      Resources quiet = options_.resources;
      quiet.progress = nullptr;
      // The program's own threads keep the other processors.
      if (ending != nullptr) quiet = {1, quiet.memory, quiet.temp_dir, nullptr, ending};
      const Store trial(path_, find_kind, quiet);
      if (trial.id() != next->store.id()) return;
      verify_store(trial, trial.budget());
      if (ending != nullptr && next->store.fits_in_memory()) warm_up(next->store, ending);
    }
  } catch (const Error& error) {
    return reject(*found, error);
  }
  if (!next && !rejected_) return;
  moving.lock();
  // A lookup may have moved on meanwhile, to something newer.
  if (next && views_.back() != old && file_id(path_) != next->store.id()) return;
  if (next) move_to(std::move(next));
  const auto no_fork = hold_off_forks();
  rejected_.reset();
  rejection_.reset();
}

}  // namespace bitsieve
