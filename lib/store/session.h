// One writer's part in the protocol of format.md: joining, marking pages, growing, sealing.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "store/store.h"

namespace bitsieve {

// Safe from any number of threads, but for close().
class Session {
 public:
  // Recovers the file first if a writer has died.
  Session(const fs::path& path, const Resources& resources);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  // Without close(), it leaves the file as a writer that died does.
  ~Session();

  const Store& store() const { return *store_; }
  // A child of fork() shares the parent's locks, so it must not act as this writer.
  bool in_own_process() const { return forks_ == fork_count(); }

  // Checks and marks the pages of these spots, and gives them disk. Due before any change.
  void open_pages(const Segment& segment, std::span<const u64> spots);
  void open_page(const Segment& segment, u64 number);
  // Due before a sum may fall: recovery accepts an unmarked page only with a higher sum.
  void save_marks();

  // Appends the segment that `choose` describes, unless the file no longer has `seen` segments.
  void grow(size_t seen, const std::function<SegmentEntry()>& choose);

  // Excludes all others who take turns, in any process.
  void take_turn(const std::function<void()>& work);
  // Records, as a writer's death is recorded, that a change stopped half way.
  void note_interruption();
  // Whether any writer has died since the file was built.
  bool any_writer_died();

  void sync();
  void close();

 private:
  void join();
  void recover();
  bool note_deaths(u64 live);
  void seal_page(const Segment& segment, u64 number);
  void seal_all(bool recount);
  PageSet& opened(const Segment& segment);

  std::unique_ptr<Store> store_;
  u64 forks_ = fork_count();
  std::optional<u64> slot_;
  u64 first_epoch_ = 0;  // The epoch that this writer began, or 0.
  u64 first_notes_ = 0;
  bool grown_ = false;
  // The locks in the file do not exclude threads that share this descriptor.
  std::mutex gate_;
  std::mutex turn_;
  std::mutex mutex_;
  std::array<std::unique_ptr<PageSet>, kMaxSegments> opened_;
  std::vector<std::pair<const Segment*, u64>> few_opened_;  // Empty once they are many.
  bool many_opened_ = false;
  std::atomic<u64> marks_ = 0;
  std::atomic<u64> marks_saved_ = 0;
  std::atomic<bool> sync_failed_ = false;
};

}  // namespace bitsieve
