#include "text/rounds.h"

#include "hash/checksum.h"

namespace bitsieve {

void Round::Waiting::require_same(const Chunk& chunk) const {
  if (file && bitsieve::checksum(chunk.text().data(), chunk.size) != checksum)
    fail(ErrorCode::io, dialect->name, "changed while it was read");
}

void Round::gather_from(const Supply& supply, const Gather& gather, bool again) {
  scanner_.run({
      .supply = supply,
      .begin =
          [&](const Job& job, const Chunk& chunk) {
            Waiting& own = slots_[job.slot];
            own.first_keys.clear();
            if (again) return own.require_same(chunk);
            own = {chunk};
            if (chunk.file) own.checksum = checksum(chunk.text().data(), chunk.size);
            if (!chunk.file && chunk.size != 0)
              own.copy = spool_.keep(chunk.text().data(), chunk.size);
          },
      .batch =
          [&](const Job& job, const Batch& batch) {
            slots_[job.slot].first_keys.push_back(gather(job, batch));
          },
      .finish =
          [&](const Job& job, const Chunk&) {
            const std::lock_guard lock(mutex_);
            queue_.push_back(std::move(slots_[job.slot]));
            return true;
          },
      .rehearsal = true,
  });
}

void Round::read(const Gather& gather, const std::function<bool()>& enough) {
  const auto is_full = [&, disk_room = round_disk_room(budget_)](const Job& job) {
    return spool_.bytes_on_disk() > disk_room || job.number == kMostChunks || enough();
  };
  try {
    gather_from(scanner_.until(is_full, true), gather, false);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_key) throw;
    failure_ = std::current_exception();
  }
}

Round::Supply Round::recall() {
  return [this, chunks = queue_.size()](const Job& job, Chunk& chunk) {
    if (job.number == chunks) return false;
    check_cancel(scanner_.input().cancel);
    constexpr size_t kChunksAhead = 8;
    const std::lock_guard lock(mutex_);
    const Waiting& own = slots_[job.slot] = std::move(queue_.front());
    queue_.pop_front();
    if (queue_.size() > kChunksAhead) spool_.will_fetch(queue_[kChunksAhead].copy);
    static_cast<ChunkPlace&>(chunk) = own;
    if (!chunk.file && chunk.size != 0) {
      char* const text = chunk.make_room(chunk.size);
      const std::span<const u8> copy = spool_.fetch(own.copy, chunk.buffer);
      if (copy.data() != chunk.buffer.data()) std::memcpy(text, copy.data(), copy.size());
    }
    budget_.report("answering", job.number * ChunkReader::kChunkBytes,
                   chunks * ChunkReader::kChunkBytes);
    return true;
  };
}

void Round::gather_again(const Gather& gather) {
  gather_from(recall(), gather, true);
}

void Round::revisit(const std::function<void(const Job&, const Batch&, size_t)>& visit) {
  gather_again([&](const Job& job, const Batch& batch) {
    const size_t place = slots_[job.slot].first_keys.size();
    visit(job, batch, place);
    return place;
  });
}

bool Round::answer(Scanner::Stages stages) {
  stages.supply = recall();
  stages.begin = [this, begin = stages.begin](const Job& job, const Chunk& chunk) {
    slots_[job.slot].require_same(chunk);
    begin(job, chunk);
  };
  const bool go_on = scanner_.run(stages);
  if (failure_ && go_on) std::rethrow_exception(failure_);
  return go_on;
}

}  // namespace bitsieve
