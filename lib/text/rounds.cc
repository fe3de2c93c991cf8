#include "text/rounds.h"

namespace bitsieve {

void Round::gather_from(const Supply& supply, const Gather& gather, bool again) {
  scanner_.run({
      .supply = supply,
      .begin =
          [&](const Job& job, const Chunk& chunk) {
            ChunkQueue::Item& item = slots_[job.slot].item;
            if (!again) item = queue_.keep(chunk);
            if (again) item.require_same(chunk);
            item.first_keys.clear();
          },
      .batch =
          [&](const Job& job, const Batch& batch) {
            slots_[job.slot].item.first_keys.push_back(gather(job, batch));
          },
      .finish =
          [&](const Job& job, const Chunk&) {
            queue_.push(std::move(slots_[job.slot].item));
            return true;
          },
      .rehearsal = true,
  });
}

void Round::read(const GroupedLookup& lookup, const Gather& gather,
                 const std::function<bool()>& enough) {
  const auto is_full = [&](const Job& job) {
    return lookup.size() >= lookup.room() || queue_.bytes_on_disk() > lookup.disk_room() ||
           job.number == kMostChunks || (enough && enough());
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
    slots_[job.slot] = {queue_.pop(chunk)};
    budget_.report("answering", job.number * ChunkReader::kChunkBytes,
                   chunks * ChunkReader::kChunkBytes);
    return true;
  };
}

void Round::gather_again(const Gather& gather) {
  gather_from(recall(), gather, true);
}

bool Round::answer(Scanner::Stages stages) {
  stages.supply = recall();
  stages.begin = [this, begin = stages.begin](const Job& job, const Chunk& chunk) {
    slots_[job.slot].item.require_same(chunk);
    begin(job, chunk);
  };
  const bool go_on = scanner_.run(stages);
  if (failure_ && go_on) std::rethrow_exception(failure_);
  return go_on;
}

}  // namespace bitsieve
