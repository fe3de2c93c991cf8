// Preloaded to simulate power cuts. At each call that makes data durable or names a file, it
// prints "@CALL NAME" to standard output; for a sync, NAME is a copy of the file in $SPY_DIR, and
// for an msync the start and the end of the bytes follow it.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace {

void note(const std::string& call, const std::string& name = "-") {
  const std::string line = "@" + call + " " + name + "\n";
  if (::write(STDOUT_FILENO, line.data(), line.size()) < 0) std::abort();
}

std::string snapshot(const std::string& file) {
  static int count = 0;
  std::string name = std::string(::secure_getenv("SPY_DIR")) + "/" + std::to_string(count++);
  std::filesystem::copy_file(file, name);
  return name;
}

std::string snapshot_of_mapping(size_t address, size_t size) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line, unused, file; std::getline(maps, line);) {
    size_t from = 0;
    size_t to = 0;
    size_t offset = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> from >> dash >> to >> unused >> offset >> unused >>
        unused >> file;
    if (address < from || address >= to) continue;
    offset += address - from;
    return snapshot(file) + " " + std::to_string(offset) + " " + std::to_string(offset + size);
  }
  std::abort();
}

template <class... Arguments>
int pass_on(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int fdatasync(int fd) {
  note("fdatasync", snapshot("/proc/self/fd/" + std::to_string(fd)));
  return pass_on("fdatasync", fd);
}

int msync(void* start, size_t size, int flags) {
  note("msync", snapshot_of_mapping(reinterpret_cast<size_t>(start), size));
  return pass_on("msync", start, size, flags);
}

int fsync(int fd) {
  note("fsync");
  return pass_on("fsync", fd);
}

int rename(const char* from, const char* to) noexcept {
  note("rename");
  return pass_on("rename", from, to);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
