// Which copy of a file's pages a process sees.
#pragma once

#include "os/file.h"

namespace bitsieve {

// Stands for the file's pages in this machine's memory: it is the same for all processes until the
// machine starts again or the disk is attached again, and differs for a copy of the file. Nothing
// if the system does not tell.
std::optional<u64> page_cache_id(FileId file);

// The first writer of a file in a lower layer of an overlay makes a copy of it, which mappings of
// the original never see. So a reader there asks the time of the file's last change this often,
// and a writer lets that time pass before it changes anything.
bool is_on_overlay(const File& file);
inline constexpr i64 kNanosecondsBetweenLooks = 4'000'000;
void wait_for_readers_to_look(const File& file);

inline i64 nanoseconds(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// By a clock that takes a few nanoseconds to read, and moves in steps of some milliseconds.
inline i64 coarse_time(clockid_t clock = CLOCK_MONOTONIC_COARSE) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return nanoseconds(now);
}

}  // namespace bitsieve
