#include "text/chunk_queue.h"

#include "base/message.h"
#include "hash/checksum.h"

namespace bitsieve {

void ChunkQueue::Item::require_same(const Chunk& chunk) const {
  if (file && bitsieve::checksum(chunk.text().data(), chunk.size) != checksum) {
    fail(ErrorCode::io, dialect->name, "changed while it was read");
  }
}

ChunkQueue::Item ChunkQueue::keep(const Chunk& chunk) {
  Item item{chunk, 0, {}, {}};
  if (chunk.file) {
    item.checksum = checksum(chunk.text().data(), chunk.size);
  } else if (chunk.size != 0) {
    item.copy = spool_.keep(chunk.text().data(), chunk.size);
  }
  return item;
}

void ChunkQueue::push(Item item) {
  const std::lock_guard lock(mutex_);
  items_.push_back(std::move(item));
}

ChunkQueue::Item ChunkQueue::pop(Chunk& chunk) {
  constexpr size_t kChunksAhead = 8;
  const std::lock_guard lock(mutex_);
  Item item = std::move(items_.front());
  items_.pop_front();
  if (items_.size() > kChunksAhead) spool_.will_fetch(items_[kChunksAhead].copy);
  static_cast<ChunkPlace&>(chunk) = item;
  if (!chunk.file && chunk.size != 0) {
    char* const text = chunk.make_room(chunk.size);
    const std::span<const u8> copy = spool_.fetch(item.copy, chunk.buffer);
    if (copy.data() != chunk.buffer.data()) std::memcpy(text, copy.data(), copy.size());
  }
  return item;
}

}  // namespace bitsieve
