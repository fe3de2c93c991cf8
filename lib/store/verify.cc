#include <algorithm>

#include "base/pipeline.h"
#include "store/segment_writer.h"
#include "store/store.h"

namespace bitsieve {
namespace {

void require_zeros(const Store& store, u64 from, u64 to) {
  std::array<char, kPageBytes> bytes{};
  for (u64 at = from; at < to; at += bytes.size()) {
    const size_t size = std::min<u64>(bytes.size(), to - at);
    store.file().read_exactly(at, bytes.data(), size);
    if (std::string_view(bytes.data(), size).find_first_not_of('\0') != std::string::npos) {
      store.damaged("the padding after byte {} is not zero", from);
    }
  }
}

// All that lies between the parts of the file that have checksums.
void verify_padding(const Store& store, std::span<const SegmentEntry> segments) {
  std::vector<std::pair<u64, u64>> used = {{0, kHeaderBytes}};
  for (const Blob& blob : {store.header().exceptions, store.header().attachment}) {
    if (blob.size != 0) used.emplace_back(blob.offset, blob.offset + blob.size);
  }
  const auto use = [&](const SegmentEntry& entry) {
    used.emplace_back(entry.offset, entry.offset + 8 * entry.pages());
    used.emplace_back(entry.offset + entry.table_bytes(), entry.offset + entry.bytes());
  };
  std::ranges::for_each(segments, use);
  for (const Segment* side : store.sides()) use(side->entry());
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
  const size_t segments = store.entries().size();
  const bool zero = spare_bytes_are_zero(store.header(), segments, store.bytes());
  const u64 extra = store.file().size() - store.end();
  if (epoch % 2 != 0 || store.word(Word::epoch) != epoch) return;
  if (!zero) store.damaged("an unused part of the header is not zero");
  if (extra != 0) store.damaged("it has {} bytes after its end", extra);
}

// Returns how many pages could not be checked.
u64 verify_pages(const Store& store, unsigned segment, u64 first, u64 end) {
  const u64 from = first - std::min<u64>(first, 1);
  u64 unchecked = 0;
  store.with_pages(segment, from, end - from, true, [&](const SegmentPages& pages) {
    HoleFinder holes(store, pages);
    for (u64 number = first; number < end; ++number) {
      if (store.kind().facts.in_place && holes.is_empty_hole(number)) continue;
      unchecked += pages.examine(number) == PageState::changed ? 1 : 0;
      store.kind().verify(store, pages, number);
    }
  });
  return unchecked;
}

}  // namespace

Verification verify_store(const Store& store, const Budget& budget) {
  const std::span<const SegmentEntry> segments = store.entries();
  for (const Word word : {Word::writers, Word::notes, Word::full_cells, Word::occupied_cells})
    store.word(word);
  store.read_exceptions();
  store.read_attachment();
  store.annotations();
  verify_padding(store, segments);
  verify_spare(store);
  std::optional<Scan> scan;
  if (!address_space_is_limited()) scan.emplace(store);
  std::atomic<u64> unchecked = 0;
  u64 done = 0;
  for (unsigned index = 0; index < segments.size(); ++index) {
    store.word(key_count_word(index));
    constexpr u64 kStep = 2 * kWindowPages;
    const u64 pages = segments[index].pages();
    run_jobs(
        budget.threads, ceil_div(pages, kStep),
        [&](const Job& job) {
          const u64 first = job.number * kStep;
          unchecked += verify_pages(store, index, first, std::min(pages, first + kStep));
        },
        [&](const Job& job) {
          budget.report("checking", (done + job.number * kStep) * kPageBytes, store.end());
        });
    done += pages;
  }
  for (const Segment* side : store.sides()) {
    side->begin_scan(Advice::in_order);
    for (u64 number = 0; number < side->pages(); ++number, ++done) {
      side->examine(number);
      if (number % kWindowPages == 0) side->release_all();
    }
    side->end_scan();
  }
  return {store.state(), done, unchecked, store.was_interrupted(), store.was_sealed_unchecked()};
}

}  // namespace bitsieve
