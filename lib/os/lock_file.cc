#include "os/lock_file.h"

#include <fcntl.h>
#include <pthread.h>

#include <mutex>
#include <set>

namespace bitsieve {
namespace {

struct Registry {
  std::mutex mutex;
  std::set<File*> files;
};

// Never destroyed: a writer may be a static object too.
Registry& registry() {
  static Registry* const kOne = [] {
    const auto close_all = [] {
      for (File* file : registry().files) file->close();
      registry().mutex.unlock();
    };
    if (::pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                         close_all) != 0) {
      throw std::bad_alloc();
    }
    return new Registry;
  }();
  return *kOne;
}

}  // namespace

LockFile::LockFile(const fs::path& path) {
  const std::lock_guard lock(registry().mutex);
  file_ = File::open(path, O_RDWR | O_NONBLOCK);
  registry().files.insert(&file_);
}

LockFile::~LockFile() {
  const std::lock_guard lock(registry().mutex);
  registry().files.erase(&file_);
  // A child that is being spawned has the descriptor until it calls exec.
  file_.unlock(0, 0);
  file_.close();
}

}  // namespace bitsieve
