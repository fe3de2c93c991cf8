// Building a `static` file, on one machine or from slices.
#include "kinds/slice_file.h"
#include "kinds/static/ribbon_fill.h"
#include "kinds/static/static.h"
#include "spill/distinct.h"

namespace bitsieve {
namespace {

// A small filter can miss its rate by chance and be solved again, so its slices pass on all hashes.
constexpr u64 kFewKeys = 1 << 19;

SegmentEntry segment_for(const BuildSpec& spec, u64 keys, u64 least_hash) {
  if (spec.shape.capacity) require_capacity(spec, keys, *spec.shape.capacity);
  SegmentEntry entry = size_ribbon(keys, spec.shape.fpr.value_or(kDefaultFpr));
  entry.salt = make_salt(entry, mix(least_hash) ^ keys);
  return entry;
}

void write_segment(RibbonFill fill, const Partitioner& hashes, Output& output) {
  SegmentEntry& entry = fill.entry;
  output.contents.header.fpr = entry.fpr;
  for (int tries = fill.preload ? 1 : 4; tries != 0; --tries) {
    SegmentWriter writer = output.begin_segment(entry);
    fill.take = [&](Window& window, u64 from, u64 to) { writer.append(window, from, to); };
    fill_ribbon(fill, hashes, output.budget());
    writer.finish();
    output.end_segment(writer, entry.capacity);
    if (ribbon_rate(entry, writer.sums(), entry.capacity) <= entry.fpr) return;
    output.restart();
    entry.cells += (1 + entry.pages() / 32) * kPageBits;
  }
  fail(ErrorCode::refused,
       "these keys fall so unevenly on the pages that the rate would not hold; build with another "
       "<seed>");
}

class RibbonCollector final : public Collector {
 public:
  RibbonCollector(const BuildSpec& spec, const Budget& budget)
      : spec_(spec),
        hashes_(budget, {.memory = budget.of(share::kRecords), .lanes = budget.threads}) {}

  void add(unsigned thread, const HashedKeys& keys) override {
    hashes_.lane(thread).add(keys.first());
  }

  void write(Output& output, const Approve& approve) override {
    const u64 keys = count_distinct(hashes_, output.budget(), output.budget().of(share::kCounting));
    approve(keys);
    write_ribbon(spec_, hashes_, keys, output);
  }

 private:
  const BuildSpec& spec_;
  Partitioner hashes_;
};

template <class T>
void append(std::string& bytes, std::span<const T> numbers) {
  bytes.append(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
}

}  // namespace

void write_ribbon(const BuildSpec& spec, const Partitioner& hashes, u64 keys, Output& output) {
  write_segment({segment_for(spec, keys, least_record(hashes)), 8 * keys != hashes.bytes()}, hashes,
                output);
}

std::unique_ptr<Collector> StaticKind::collect(const BuildSpec& spec, const Budget& budget) const {
  return std::make_unique<RibbonCollector>(spec, budget);
}

void StaticKind::lay_out_empty(const BuildSpec& spec, bool for_plan, Contents& contents) const {
  if (!for_plan) refuse({}, Ability::create);
  require(spec.shape.capacity.has_value(), "give the number of keys with <capacity>");
  contents.header.fpr =
      contents.place(size_ribbon(*spec.shape.capacity, spec.shape.fpr.value_or(kDefaultFpr))).fpr;
}

// A slice's notes are a u32 for the code of each of its pages, and then the hashes of the pages
// that it leaves to the join.
void StaticKind::write_slice(const SliceSpec& slice, const Partitioner& hashes,
                             Output& output) const {
  const SegmentEntry filter = segment_for(slice.spec, slice.keys, slice.least_hash.value_or(0));
  SliceWriter writer(filter, slice.hashes, hashes.bytes() / 8, output);
  std::vector<u32> codes(writer.pages().pages());
  RibbonFill fill{filter};
  Window own;
  if (slice.keys > kFewKeys) {
    fill.take = [&](Window& window, u64 from, u64 to) {
      own.open(from - writer.first_page(), to - from);
      for (u64 number = from; number < to; ++number) {
        std::memcpy(own.page(number - writer.first_page()), window.page(number), kPageBytes);
        codes[number - writer.first_page()] = window.sum(number);
      }
      writer.pages().append_whole(own);
    };
  }
  const std::vector<u64> left = fill_ribbon(fill, hashes, output.budget());
  writer.pages().finish();
  std::string notes;
  append<u32>(notes, codes);
  append<u64>(notes, left);
  writer.finish(notes);
}

void StaticKind::join_slices(const BuildSpec& spec, u64 keys, std::span<const fs::path> paths,
                             Output& output) const {
  const Budget& budget = output.budget();
  RibbonFill fill{segment_for(spec, keys, 0)};
  Partitioner hashes(budget, {.memory = budget.of(share::kRecords)});
  std::vector<u32> codes(fill.entry.pages());
  const SliceFiles slices(paths, fill.entry, [&](u64 first, u64 pages, std::string_view notes) {
    require(notes.size() >= 4 * pages, "a slice lacks the codes of its pages");
    for (u64 i = 0; i < pages; ++i) codes[first + i] |= load<u32>(&notes[4 * i]) & kCodeMask;
    for (size_t at = 4 * pages; at + 8 <= notes.size(); at += 8)
      hashes.lane(0).add<u64>(std::array{load<u64>(&notes[at])});
  });
  if (keys > kFewKeys) {
    fill.preload = [&](Window& window) {
      for (const PageFeed& feed : slices.feeds())
        feed(window.first(), window.end() - window.first(),
             [&](u64 number, const u8* page) { window.put(number, page, 0); });
      // A page of zeros is no empty page, though a slice has a hole for it.
      for (u64 number = window.first(); number < window.end(); ++number)
        window.set_sum(number, codes[number]);
    };
  }
  write_segment(fill, hashes, output);
}

}  // namespace bitsieve
