// A slice's file is a bitmap of the filter's bits, so it has checksums and is written in one step
// like any other.
#include <bitsieve/slices.h>

#include <bit>

#include "kinds/bitmap.h"
#include "ops/blueprint.h"
#include "ops/combine.h"
#include "ops/fill.h"
#include "ops/intake.h"
#include "spill/distinct.h"

namespace bitsieve {
namespace {

constexpr u64 kPageOfZero = kIntegerZero / kPageBits;

Interval hashes_of(u64 index, u64 slices) {
  if (!std::has_single_bit(slices) || index >= slices) {
    fail(ErrorCode::invalid_argument,
         "the number of slices must be a power of two, and above the index");
  }
  const u128 width = (u128{1} << 64) / slices;
  return {index * width, (index + 1) * width - 1};
}

SegmentEntry slice_entry(const SegmentEntry& filter, const Interval& hashes) {
  const auto bit_of = [&](u128 hash) {
    return kIntegerZero + scale(static_cast<u64>(hash), filter.cells);
  };
  return covering(Kind::bitmap, {bit_of(hashes.first), bit_of(hashes.last)});
}

}  // namespace

std::size_t hash_keys(const BuildOptions& options, Keys keys, std::span<std::uint64_t> hashes) {
  if (hashes.size() < keys.size())
    fail(ErrorCode::invalid_argument, "there must be room for a hash of each key");
  const Design design = Blueprint(Bloom{}, options).header.design;
  KeyList& list = own_key_list(design, false);
  auto out = hashes.begin();
  for (size_t at = 0; at < keys.size(); at += kBatchKeys) {
    list.take(keys.slice(at, std::min(kBatchKeys, keys.size() - at)), true);
    out = std::ranges::copy(own_digest_list().digest(design, list.view()).first(), out).out;
  }
  return out - hashes.begin();
}

class Slice::Impl {
 public:
  fs::path file;
  Blueprint blueprint;
  Budget budget;
  Interval range;
  Partitioner hashes{budget,
                     {.first_key = static_cast<u64>(range.first),
                      .last_key = static_cast<u64>(range.last),
                      .memory = budget.holding()}};
};

Slice::Slice(const fs::path& file, const Bloom& shape, const BuildOptions& options,
             std::uint32_t index, std::uint32_t slices)
    : impl_(new Impl{
          file, {shape, options}, {resources_of(options), file}, hashes_of(index, slices)}) {}

Slice::~Slice() = default;

void Slice::add(std::span<const std::uint64_t> hashes) {
  if (!std::ranges::all_of(hashes,
                           [range = impl_->range](u64 hash) { return contains(range, hash); })) {
    fail(ErrorCode::invalid_argument, "a hash was sent to the wrong slice");
  }
  impl_->hashes.lane(0).add(hashes);
}

std::uint64_t Slice::distinct_keys() const {
  return count_distinct(impl_->hashes, impl_->budget, impl_->budget.working() / 2);
}

void Slice::write(std::uint64_t keys_in_all_slices) {
  const SegmentEntry filter = impl_->blueprint.segment_for(keys_in_all_slices);
  const SegmentEntry entry = slice_entry(filter, impl_->range);
  Output output(impl_->file, impl_->budget);
  output.contents.header = {.design = {Kind::bitmap, KeyRule::integer, Hash::none}};
  SegmentWriter writer = output.begin_segment(entry, impl_->hashes.bytes() / 8);
  const auto layout = traits(Kind::bloom).layout(impl_->blueprint.header.design, filter);
  Filling filling = filling_for(*layout);
  filling.page_shift = entry.first_page - kPageOfZero;
  fill_pages(writer, impl_->hashes, filling, impl_->budget);
  output.end_segment(writer, writer.census().occupied);
  output.contents.attachment = concat(filter.cells, " ", filter.k);
  output.commit();
}

Info join_slices(const fs::path& file, const Bloom& shape, const BuildOptions& options,
                 std::uint64_t keys, const std::vector<fs::path>& slices) {
  if (keys == 0) fail(ErrorCode::bad_key, file, ": not built: the input has no keys");
  const Blueprint blueprint(shape, options);
  const Budget budget(resources_of(options), file);
  const SegmentEntry entry = blueprint.segment_for(keys);
  hashes_of(0, slices.size());
  Output output(file, budget);
  Stores stores;
  std::vector<PageFeed> feeds;
  for (const fs::path& path : slices) {
    const SegmentEntry expected = slice_entry(entry, hashes_of(stores.size(), slices.size()));
    Store& store = *stores.emplace_back(std::make_unique<Store>(path));
    if (store.read_blob(store.header().attachment, "attachment") !=
            concat(entry.cells, " ", entry.k) ||
        store.span() != values_of(Kind::bitmap, expected)) {
      fail(ErrorCode::invalid_argument, path, ": is not slice ", stores.size() - 1,
           " of this filter");
    }
    store.freeze();
    store.prepare_scan();
    feeds.push_back(feed_from_page(store, Kind::bitmap, kPageOfZero));
  }
  output.contents.header = blueprint.header_for(entry);
  SegmentWriter writer = output.begin_segment(entry, keys);
  combine_pages(writer, MergeOp::unite, feeds, budget);
  output.end_segment(writer, keys);
  return output.commit();
}

}  // namespace bitsieve
