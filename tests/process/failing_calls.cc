// Preloaded to make one system call fail. $FAIL is "CALL N OUTCOME": the Nth call of that name gets
// the errno OUTCOME, or with 0 succeeds and does nothing, or with "kill" ends the process.
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <string>

namespace {

struct Plan {
  Plan() { std::istringstream(::secure_getenv("FAIL")) >> call >> left >> outcome; }

  std::string call;
  int left = 0;
  std::string outcome;
};

template <class Result, class... Arguments>
Result intercept(const char* name, bool counts, Result success, Arguments... arguments) {
  static const Plan kPlan;
  static std::atomic<int> calls = 0;
  if (!counts || kPlan.call != name || ++calls != kPlan.left) {
    return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
  }
  if (kPlan.outcome == "kill" && std::raise(SIGKILL) != 0) std::abort();
  errno = std::stoi(kPlan.outcome);
  return errno == 0 ? success : -1;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int fdatasync(int fd) {
  return intercept("fdatasync", true, 0, fd);
}

int msync(void* start, size_t size, int flags) {
  return intercept("msync", true, 0, start, size, flags);
}

int sync_file_range(int fd, off64_t offset, off64_t size, unsigned flags) {
  return intercept("sync_file_range", true, 0, fd, offset, size, flags);
}

ssize_t pread(int fd, void* to, size_t size, off_t offset) {
  return intercept("pread", true, static_cast<ssize_t>(size), fd, to, size, offset);
}

ssize_t pwrite(int fd, const void* from, size_t size, off_t offset) {
  return intercept("pwrite", true, static_cast<ssize_t>(size), fd, from, size, offset);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* how, void* (*start)(void*),
                   void* argument) noexcept {
  return intercept("pthread_create", true, 0, thread, how, start, argument);
}

// Only the advice that gives a page disk.
int madvise(void* start, size_t size, int advice) noexcept {
  return intercept("madvise", advice == MADV_POPULATE_WRITE, 0, start, size, advice);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
