#include "os/mapping.h"

#include <bitsieve/filter.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <boost/interprocess/mapped_region.hpp>
#include <cerrno>
#include <csignal>

#include "base/message.h"
#include "os/budget.h"

namespace bitsieve {
namespace {

namespace ipc = boost::interprocess;

// Boost's file_mapping opens by name, without O_CLOEXEC, and hangs on a FIFO.
struct OpenDescriptor {
  int fd;
  ipc::mapping_handle_t get_mapping_handle() const {
    return ipc::ipcdetail::mapping_handle_from_file_handle(fd);
  }
};

constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack.

// The kernel reads at most the device's readahead window for one MADV_WILLNEED.
constexpr u64 kReadAheadStep = 512 * kKiB;

std::string_view truncation_message;
int truncation_status = 0;

void on_bus_error(int /*signal*/) {
  std::ignore = ::write(STDERR_FILENO, truncation_message.data(), truncation_message.size());
  ::_exit(truncation_status);
}

}  // namespace

Mapping::Mapping(const File& file, u64 offset, u64 size, bool writable)
    : name_(file.name()), size_(size) {
  if (file.part() && file.part()->memory != nullptr) {
    data_ = reinterpret_cast<u8*>(const_cast<std::byte*>(file.part()->memory + offset));
    return;
  }
  if (file.part()) offset += file.part()->offset;
  try {
    region_ = std::make_unique<ipc::mapped_region>(OpenDescriptor{file.descriptor()},
                                                   writable ? ipc::read_write : ipc::read_only,
                                                   static_cast<ipc::offset_t>(offset), size);
  } catch (const ipc::interprocess_exception& error) {
    const bool limited = error.get_native_error() == ENOMEM && address_space() != kMaxU64;
    fail(ErrorCode::io, name_, "cannot map {}: {}", size_text(size),
         limited
             ? phrase(
                   "this process has {} of address space; raise `ulimit -v` above the file's size",
                   size_text(address_space()))
             : error.what());
  }
  data_ = static_cast<u8*>(region_->get_address());
}

Mapping::~Mapping() = default;

int Mapping::advise_range(u64 offset, u64 size, int advice) const {
  // A caller's own memory would lose its contents.
  if (offset >= size_ || !region_) return 0;
  // The system's pages may be larger than the file's.
  const u64 slack = reinterpret_cast<u64>(data_ + offset) % ipc::mapped_region::get_page_size();
  return ::madvise(data_ + offset - slack, std::min(size, size_ - offset) + slack, advice);
}

void Mapping::advise(Advice advice) const {
  // With MADV_HUGEPAGE, MADV_RANDOM only stops the kernel from reading a second huge page ahead.
  advise_range(0, size_, advice == Advice::in_order ? MADV_NORMAL : MADV_RANDOM);
  const bool huge = advice != Advice::scattered;
  if (huge_.exchange(huge) != huge) advise_range(0, size_, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void Mapping::will_read(u64 offset, u64 size) const {
  for (u64 done = 0; done < size; done += kReadAheadStep) {
    advise_range(offset + done, std::min(kReadAheadStep, size - done), MADV_WILLNEED);
  }
}

int Mapping::prepare_store(u64 offset, u64 size) const {
  return advise_range(offset, size, kPopulateWrite) == 0 ? 0 : errno;
}

void Mapping::release(u64 offset, u64 size) const {
  advise_range(offset, size, MADV_DONTNEED);
}

void Mapping::sync(u64 offset, u64 size) const {
  const u64 slack = offset % ipc::mapped_region::get_page_size();
  if (!region_->flush(offset - slack, size + slack, /*async=*/false)) {
    fail_system(name_, "save to disk");
  }
}

void exit_on_truncation(const char* program, int status) {
  static std::string message;
  message = phrase(
      "{}: a filter file was truncated, or its disk failed, while it was in use; replace a live "
      "file with `bitsieve install` or mv, never with cp\n",
      std::string_view(program));
  truncation_message = message;
  truncation_status = status;
  struct sigaction action {};
  action.sa_handler = on_bus_error;
  ::sigaction(SIGBUS, &action, nullptr);
}

}  // namespace bitsieve
