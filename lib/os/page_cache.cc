#include "os/page_cache.h"

#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include <fstream>
#include <thread>

#include "base/message.h"

namespace bitsieve {
namespace {

std::string first_word(const std::string& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

}  // namespace

std::optional<u64> page_cache_id(FileId file) {
  const std::string boot = first_word("/proc/sys/kernel/random/boot_id");
  if (boot.empty()) return std::nullopt;
  // A disk gets a new sequence number whenever it is attached. A partition has its disk's.
  const std::string device = phrase("/sys/dev/block/{}:{}", major(file.device), minor(file.device));
  const std::string disk = first_word(device + "/diskseq") + first_word(device + "/../diskseq");
  u64 id = 0;
  for (const char c : phrase("{} {} {} {}", boot, disk, file.device, file.inode))
    id = (std::rotl(id, 29) ^ static_cast<u8>(c)) * 0x9e3779b97f4a7c15;
  return id;
}

bool is_on_overlay(const File& file) {
  struct statfs status {};
  return ::fstatfs(file.descriptor(), &status) == 0 && status.f_type == OVERLAYFS_SUPER_MAGIC;
}

void wait_for_readers_to_look(const File& file) {
  timespec tick{};
  ::clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  const i64 longest = kNanosecondsBetweenLooks + 2 * nanoseconds(tick);
  const i64 age = coarse_time(CLOCK_REALTIME_COARSE) - nanoseconds(file.status().st_ctim);
  std::this_thread::sleep_for(std::chrono::nanoseconds(longest - std::max<i64>(age, 0)));
}

}  // namespace bitsieve
