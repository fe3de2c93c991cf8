// A slice's file is a bitmap of the filter's bits, so it has checksums and is written in one step
// like any other.
#include <bitsieve/slices.h>

#include <bit>

#include "cells/fill.h"
#include "input/key_feed.h"
#include "input/wrong_rule.h"
#include "kinds/dense/dense.h"
#include "kinds/describe.h"
#include "kinds/hashed/hashed_kind.h"
#include "kinds/table.h"
#include "spill/distinct.h"

namespace bitsieve {
namespace {

constexpr u64 kPageOfZero = kIntegerZero / kPageBits;

const HashedKind& bloom() {
  return static_cast<const HashedKind&>(bloom_kind());
}

Interval hashes_of(u64 index, u64 slices) {
  require(std::has_single_bit(slices) && index < slices,
          "the number of slices must be a power of two, and above the index");
  const u128 width = (u128{1} << 64) / slices;
  return {index * width, (index + 1) * width - 1};
}

SegmentEntry slice_entry(const SegmentEntry& filter, const Interval& hashes) {
  const auto bit_of = [&](u128 hash) {
    return kIntegerZero + scale(static_cast<u64>(hash), filter.cells);
  };
  return covering(1, {bit_of(hashes.first), bit_of(hashes.last)});
}

// What a slice says of the filter that it belongs to. The salt comes first, as 4 bytes.
std::string label_of(const SegmentEntry& filter) {
  return phrase("{}{} {}",
                std::string_view(reinterpret_cast<const char*>(&filter.salt), sizeof filter.salt),
                filter.cells, filter.k);
}

}  // namespace

std::size_t hash_keys(const BuildOptions& options, Keys keys, std::span<std::uint64_t> hashes) {
  require(hashes.size() >= keys.size(), "there must be room for a hash of each key");
  const BuildSpec spec(Bloom{}, options);
  const Exceptions exceptions = options.except ? read_exceptions(spec.scheme(), options.except,
                                                                 Budget(resources_of(options), {}))
                                               : Exceptions();
  auto out = hashes.begin();
  feed_keys(spec.scheme(), keys, 1, [&](unsigned, const KeyList& list, const Reject& reject) {
    if (spec.rule_is_default && !keys.holds_integers()) look_for_wrong_rule(list, reject);
    out = std::ranges::copy(Admitted(list, {exceptions}, reject).keys().first(), out).out;
  });
  return out - hashes.begin();
}

class Slice::Impl {
 public:
  fs::path file;
  BuildSpec spec;
  Budget budget;
  Interval range;
  Partitioner hashes{budget,
                     {.first_key = static_cast<u64>(range.first),
                      .last_key = static_cast<u64>(range.last),
                      .memory = budget.of(share::kRecords)}};
};

Slice::Slice(const fs::path& file, const Bloom& shape, const BuildOptions& options,
             std::uint32_t index, std::uint32_t slices)
    : impl_(new Impl{
          file, {shape, options}, {resources_of(options), file}, hashes_of(index, slices)}) {}

Slice::~Slice() = default;

void Slice::add(std::span<const std::uint64_t> hashes) {
  const auto belongs = [range = impl_->range](u64 hash) { return contains(range, hash); };
  require(std::ranges::all_of(hashes, belongs), "a hash was sent to the wrong slice");
  impl_->hashes.lane(0).add(hashes);
}

std::uint64_t Slice::distinct_keys() const {
  return count_distinct(impl_->hashes, impl_->budget, impl_->budget.of(share::kCounting));
}

std::uint64_t Slice::least_hash() const {
  return least_record(impl_->hashes);
}

void Slice::write(std::uint64_t keys_in_all_slices,
                  std::optional<std::uint64_t> least_hash_of_all) {
  Header unused;
  const SegmentEntry filter =
      bloom().segment_for(impl_->spec, keys_in_all_slices, least_hash_of_all, unused);
  const SegmentEntry entry = slice_entry(filter, impl_->range);
  Output output(impl_->file, impl_->budget);
  output.contents.header = {Kind::bitmap, {KeyRule::integer, Hash::none}};
  SegmentWriter writer = output.begin_segment(entry, impl_->hashes.bytes() / 8);
  const auto layout = bloom().layout(impl_->spec.scheme(), filter);
  Filling filling = filling_for(*layout);
  filling.page_shift = entry.first_page - kPageOfZero;
  fill_pages(writer, impl_->hashes, filling);
  output.end_segment(writer, writer.census().occupied);
  output.contents.attachment = label_of(filter);
  commit(output);
}

Info join_slices(const fs::path& file, const Bloom& shape, const BuildOptions& options,
                 std::uint64_t keys, const std::vector<fs::path>& slices) {
  const BuildSpec spec(shape, options);
  spec.require_keys(file, keys);
  const Budget budget(resources_of(options), file);
  Header header = spec.header;
  SegmentEntry entry = bloom().segment_for(spec, keys, {}, header);
  hashes_of(0, slices.size());
  Output output(file, budget);
  output.terms.set_rule(spec.scheme().rule, options.key);
  output.contents.exceptions = read_exceptions(spec.scheme(), options.except, budget).sorted();
  Stores stores;
  std::vector<Scan> scans;
  std::vector<PageFeed> feeds;
  for (const fs::path& path : slices) {
    const SegmentEntry expected = slice_entry(entry, hashes_of(stores.size(), slices.size()));
    Store& store = *stores.emplace_back(std::make_unique<Store>(path, find_kind));
    const std::string label = store.read_blob(store.header().attachment, "attachment");
    if (stores.size() == 1 && label.size() >= sizeof entry.salt)
      entry.salt = load<u32>(label.data()) & kMaxSalt;
    if (label != label_of(entry) || store.kind().id != Kind::bitmap ||
        span_of(store) != values_of(expected)) {
      fail(ErrorCode::invalid_argument, path, "is not slice {} of this filter", stores.size() - 1);
    }
    store.freeze();
    scans.emplace_back(store);
    feeds.push_back(feed_from_page(store, 1, kPageOfZero));
  }
  output.contents.header = header;
  SegmentWriter writer = output.begin_segment(entry, keys);
  combine_pages(writer, MergeOp::unite, feeds);
  output.end_segment(writer, keys);
  return commit(output);
}

}  // namespace bitsieve
