#include "os/buffer.h"

#include <sys/mman.h>

#include "base/message.h"

namespace bitsieve {

Buffer::Buffer(size_t size, Use use) {
  reserve(size, use);
}

Buffer::~Buffer() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

void Buffer::reserve(size_t size, Use use) {
  if (size <= size_) return;
  // The kernel aligns a mapping to huge pages when its size is a multiple of them.
  const bool huge = use == Use::dense && size >= kHugePageBytes / 4;
  size = round_up(size, huge ? kHugePageBytes : kPageBytes);
  Buffer larger;
  void* data = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) {
    fail(ErrorCode::io, "cannot get ", size_text(size), " of memory; give a smaller --memory");
  }
  larger.data_ = data;
  larger.size_ = size;
  ::madvise(data, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  if (size_ != 0) std::memcpy(data, data_, size_);
  *this = std::move(larger);
}

}  // namespace bitsieve
