// Preloaded to simulate power cuts. At each call that makes data durable or names a file, it
// prints "@CALL NAME" to standard output; for a sync, NAME is a copy of the file in $SPY_DIR.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

void note(const std::string& call, const std::string& name = "-") {
  const std::string line = "@" + call + " " + name + "\n";
  if (::write(STDOUT_FILENO, line.data(), line.size()) < 0) std::abort();
}

int last_synced = -1;

std::string snapshot(int fd) {
  static int count = 0;
  std::string name = std::string(::secure_getenv("SPY_DIR")) + "/" + std::to_string(count++);
  std::filesystem::copy_file("/proc/self/fd/" + std::to_string(fd), name);
  return name;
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
  note("fdatasync", snapshot(last_synced = fd));
  return pass_on("fdatasync", fd);
}

int msync(void* start, size_t size, int flags) {
  note("msync", snapshot(last_synced));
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
