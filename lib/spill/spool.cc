#include "spill/spool.h"

#include "base/message.h"
#include "hash/checksum.h"

namespace bitsieve {
namespace {

u32 check_of(const void* data, size_t size) {
  return static_cast<u32>(checksum(data, size)) | 1;
}

}  // namespace

Extent Spool::keep(const void* data, size_t size) {
  std::unique_lock lock(mutex_);
  if (size <= room_) {
    room_ -= size;
    u8* const copy = arena_.take(size);
    lock.unlock();
    std::memcpy(copy, data, size);
    return Extent::in_memory(copy, size);
  }
  if (!file_.is_open()) file_ = File::temporary(folder_);
  const u64 offset = end_.fetch_add(round_up(size, kPageBytes));
  lock.unlock();
  file_.write_at(offset, data, size);
  behind_.advance(offset + size, size);
  return {offset, size, check_of(data, size)};
}

std::span<const u8> Spool::fetch(const Extent& extent, Buffer& scratch) const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): one word holds either place, to keep indexes small.
  if (!extent.on_disk()) return {reinterpret_cast<const u8*>(extent.where_), extent.size_};
  scratch.reserve(extent.size_);
  file_.read_exactly(extent.where_, scratch.data(), extent.size_);
  if (check_of(scratch.data(), extent.size_) != extent.check_)
    fail(ErrorCode::io, file_.name(), "the disk did not keep what was written to it");
  return {scratch.data(), extent.size_};
}

void Spool::will_fetch(const Extent& extent) const {
  if (extent.on_disk()) file_.will_read(extent.where_, extent.size_);
}

}  // namespace bitsieve
