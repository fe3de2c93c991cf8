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
  // Remapping moves the contents without a copy, so the old and the new never count together.
  void* const data = size_ != 0 ? ::mremap(data_, size_, size, MREMAP_MAYMOVE)
                                : ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) {
    fail(ErrorCode::io, "cannot get {} of memory; give a smaller <memory>", size_text(size));
  }
  data_ = data;
  size_ = size;
  ::madvise(data, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

}  // namespace bitsieve
