#include "os/budget.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "base/message.h"

namespace bitsieve {
namespace {

// Each thread has buffers of its own, so a small budget allows few threads.
constexpr u64 kMemoryPerThread = 16 * kMiB;

// The first number in the file, or the one after the word `label`.
std::optional<u64> read_number(const fs::path& file, std::string_view label = {}) {
  std::ifstream in(file);
  for (std::string word; !label.empty() && in >> word && word != label;) continue;
  i64 value = 0;
  if (in >> value && value >= 0) return value;
  return std::nullopt;
}

// The folders of this process's cgroup and its ancestors, in both versions of the hierarchy.
std::vector<fs::path> cgroup_folders(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream in("/proc/self/cgroup");
  for (std::string line; std::getline(in, line);) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    const std::string names = "," + line.substr(first + 1, second - first - 1) + ",";
    if (names != ",," && names.find("," + controller + ",") == std::string::npos) continue;
    folders.emplace_back(names == ",," ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller);
    for (const fs::path& part : fs::path(line.substr(second + 1)).relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

u64 soft_limit(decltype(RLIMIT_DATA) resource) {
  rlimit limit{};
  return ::getrlimit(resource, &limit) == 0 ? limit.rlim_cur : kMaxU64;
}

fs::path default_temp_dir(const fs::path& beside) {
  fs::path folder = beside.has_parent_path() ? beside.parent_path() : ".";
  if (!beside.empty() && ::access(folder.c_str(), W_OK) == 0) return folder;
  const char* chosen = ::secure_getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";  // /tmp is often RAM.
}

}  // namespace

u64 available_memory() {
  u64 room = read_number("/proc/meminfo", "MemAvailable:").value_or(kGiB / kKiB) * kKiB;
  for (const fs::path& folder : cgroup_folders("memory")) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      const std::optional<u64> limit = read_number(folder / name);
      if (!limit || *limit > kMaxU64 / 4) continue;
      const fs::path stat = folder / "memory.stat";
      const u64 used =
          read_number(stat, "anon").value_or(0) + read_number(stat, "total_rss").value_or(0);
      room = std::min(room, *limit - std::min(used, *limit));
    }
  }
  return room;
}

u64 address_space() {
  return soft_limit(RLIMIT_AS);
}

unsigned available_threads() {
  cpu_set_t allowed;
  u64 threads = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                    ? CPU_COUNT(&allowed)
                    : ::sysconf(_SC_NPROCESSORS_ONLN);
  for (const fs::path& folder : cgroup_folders("cpu")) {
    u64 quota = 0;
    u64 period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      quota = read_number(folder / "cpu.cfs_quota_us").value_or(0);
      if (quota != 0) period = read_number(folder / "cpu.cfs_period_us").value_or(0);
    }
    if (quota != 0 && period != 0) threads = std::min(threads, ceil_div(quota, period));
  }
  return static_cast<unsigned>(threads);
}

Budget::Budget(const Resources& resources, const fs::path& beside)
    : memory(resources.memory),
      threads(resources.threads != 0 ? resources.threads : available_threads()),
      temp_dir(resources.temp_dir.empty() ? default_temp_dir(beside) : resources.temp_dir),
      progress(resources.progress),
      cancel(resources.cancel) {
  const u64 available = available_memory();
  map_room = available / 8 * 7;
  if (memory == 0) {
    const u64 heap = std::min(soft_limit(RLIMIT_DATA), address_space() / 2);
    memory = std::max(kMinMemory, std::min(available, heap) / 2);
  } else {
    require(memory >= kMinMemory, "<memory> must be at least {}", size_text(kMinMemory));
    map_room = std::min(map_room, memory);
  }
  cache_room = (available - std::min(available, memory)) / 2;
  threads = static_cast<unsigned>(std::min<u64>(threads, memory / kMemoryPerThread));
  if (!resources.temp_dir.empty() && ::access((temp_dir / ".").c_str(), W_OK) != 0) {
    fail_system(temp_dir, "keep temporary files there");
  }
}

void Budget::set_aside(u64 bytes) {
  // A little comes out of the allowance for the program itself.
  if (bytes < kMiB) return;
  memory = std::max(kMemoryPerThread, memory - std::min(memory, bytes));
  threads = static_cast<unsigned>(std::min<u64>(threads, memory / kMemoryPerThread));
}

}  // namespace bitsieve
