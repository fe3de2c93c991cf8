#include <algorithm>

#include "base/pipeline.h"
#include "kinds/ranges.h"
#include "store/describe.h"
#include "store/segment_writer.h"

namespace bitsieve {
namespace {

void require_zeros(const Store& store, u64 from, u64 to) {
  std::array<char, kPageBytes> bytes{};
  for (u64 at = from; at < to; at += bytes.size()) {
    const size_t size = std::min<u64>(bytes.size(), to - at);
    store.file().read_exactly(at, bytes.data(), size);
    if (std::string_view(bytes.data(), size).find_first_not_of('\0') != std::string::npos) {
      store.damaged("the padding after byte ", from, " is not zero");
    }
  }
}

// All that lies between the parts of the file that have checksums.
void verify_padding(const Store& store, std::span<const Segment* const> segments) {
  std::vector<std::pair<u64, u64>> used = {{0, kHeaderBytes}};
  for (const Blob& blob : {store.header().exceptions, store.header().attachment}) {
    if (blob.size != 0) used.emplace_back(blob.offset, blob.offset + blob.size);
  }
  for (const Segment* segment : segments) {
    const u64 offset = segment->entry().offset;
    used.emplace_back(offset, offset + 8 * segment->pages());
    used.emplace_back(offset + segment->offset_of(0),
                      offset + segment->offset_of(segment->pages()));
  }
  std::ranges::sort(used);
  for (size_t i = 0; i < used.size(); ++i) {
    const u64 stop = round_up(used[i].second, kPageBytes);
    if (i + 1 < used.size() && used[i + 1].first != stop)
      store.damaged("its parts overlap or leave a gap");
    require_zeros(store, used[i].second, stop);
  }
}

// A writer that is adding a segment has already used some of what is otherwise spare.
void verify_spare(const Store& store) {
  const u64 epoch = store.word(Word::epoch);
  const size_t segments = store.segments().size();
  const bool zero = spare_bytes_are_zero(segments, store.bytes());
  const u64 extra = store.file().size() - store.end();
  if (epoch % 2 != 0 || store.word(Word::epoch) != epoch) return;
  if (!zero) store.damaged("an unused part of the header is not zero");
  if (extra != 0) store.damaged("it has ", extra, " bytes after its end");
}

void verify_order(const Segment& segment, u64 number) {
  const u64 first = number * kIntervalsPerPage;
  for (u64 i = first; i < std::min(segment.entry().cells, first + kIntervalsPerPage); ++i) {
    const Interval interval = interval_at(segment.data(), i);
    if (i == first && number != 0) segment.examine(number - 1);
    if (interval.first > interval.last ||
        (i != 0 &&
         (interval.first == 0 || interval_at(segment.data(), i - 1).last >= interval.first - 1))) {
      segment.damaged(number, "has intervals out of order");
    }
  }
}

// Returns how many pages could not be checked.
u64 verify_pages(const Store& store, const Segment& segment, u64 first, u64 count) {
  u64 unchecked = 0;
  HoleFinder holes(store, segment);
  for (u64 number = first; number < first + count; ++number) {
    if (store.kind() != Kind::ranges && holes.is_empty_hole(number)) continue;
    unchecked += segment.examine(number) == PageState::changed ? 1 : 0;
    if (store.kind() == Kind::ranges) verify_order(segment, number);
  }
  segment.release(first, count);
  return unchecked;
}

}  // namespace

Verification verify_store(const Store& store, const Budget& budget) {
  const std::span<const Segment* const> segments = store.segments();
  for (const Word word : {Word::writers, Word::notes, Word::full_cells, Word::occupied_cells})
    store.word(word);
  store.exceptions();
  store.read_blob(store.header().attachment, "attachment");
  verify_padding(store, segments);
  verify_spare(store);
  store.prepare_scan();
  std::atomic<u64> unchecked = 0;
  u64 pages = 0;
  for (const Segment* segment : segments) {
    segment->keys();
    constexpr u64 kStep = 2 * kWindowPages;
    run_jobs(
        budget.threads, ceil_div(segment->pages(), kStep),
        [&](const Job& job) {
          const u64 first = job.number * kStep;
          unchecked +=
              verify_pages(store, *segment, first, std::min(kStep, segment->pages() - first));
        },
        [&](const Job& job) {
          budget.report("checking", (pages + job.number * kStep) * kPageBytes, store.end());
        });
    pages += segment->pages();
  }
  return {store.state(), pages, unchecked, was_interrupted(store)};
}

Verification verify(const fs::path& file, const Resources& resources) {
  const Store store(file, resources);
  return verify_store(store, store.budget());
}

}  // namespace bitsieve
