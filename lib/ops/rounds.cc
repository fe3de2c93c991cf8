#include "ops/rounds.h"

namespace bitsieve {

void Round::gather_from(const Supply& supply, const Gather& gather, bool again) {
  scanner_.run({
      .supply = supply,
      .begin =
          [&](const Job& job, const Chunk& chunk) {
            Backlog::Item& item = slots_[job.slot].item;
            if (!again) item = backlog_.keep(chunk);
            if (again) item.require_same(chunk);
            item.first_keys.clear();
          },
      .batch =
          [&](const Job& job, const Batch& batch) {
            slots_[job.slot].item.first_keys.push_back(gather(job, batch));
          },
      .finish =
          [&](const Job& job, const Chunk&) {
            backlog_.push(std::move(slots_[job.slot].item));
            return true;
          },
      .rehearsal = true,
  });
}

void Round::read(const GroupedLookup& lookup, const Gather& gather,
                 const std::function<bool()>& enough) {
  u64 bytes = 0;
  const auto read_on = [&](const Job& job, Chunk& chunk) {
    if (job.number != 0 &&
        (lookup.size() >= lookup.room() || backlog_.bytes_on_disk() > lookup.disk_room() ||
         job.number == kMostChunks || (enough && enough()) ||
         !scanner_.reader().ready(GroupedLookup::patience_in_milliseconds(bytes)))) {
      return false;
    }
    input_ended_ = !scanner_.next_chunk(chunk);
    bytes += chunk.size;
    return !input_ended_;
  };
  try {
    gather_from(read_on, gather, false);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_key) throw;
    failure_ = std::current_exception();
  }
}

Round::Supply Round::recall() {
  return [this, chunks = backlog_.size()](const Job& job, Chunk& chunk) {
    if (job.number == chunks) return false;
    check_cancel(scanner_.input().cancel);
    slots_[job.slot] = {backlog_.pop(chunk)};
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
