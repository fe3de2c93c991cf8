// Sizing and building a filter.
#include "cells/fill.h"
#include "hash/mix.h"
#include "kinds/hashed/hashed_kind.h"
#include "spill/distinct.h"

namespace bitsieve {
namespace {

Sizing sizing_of(const ShapeOptions& shape, u64 keys) {
  return {keys, shape.capacity.has_value(), shape.fpr, shape.bits_per_key, shape.probes};
}

}  // namespace

void HashCollector::write(Output& output, const Approve& approve) {
  const u64 keys = count_distinct(*numbers_, output.budget(), output.budget().of(share::kCounting));
  approve(keys);
  const SegmentEntry entry =
      kind_.segment_for(spec_, keys, least_record(*numbers_), output.contents.header);
  const std::unique_ptr<Layout> layout = kind_.layout(spec_.scheme(), entry);
  SegmentWriter writer = output.begin_segment(entry, keys * layout->spots_per_key());
  fill(writer, *layout);
  output.end_segment(writer, keys);
}

void HashCollector::fill(SegmentWriter& writer, const Layout& layout) {
  fill_pages(writer, *numbers_, filling_for(layout));
}

u32 make_salt(const SegmentEntry& entry, u64 digest) {
  for (const u64 part : {entry.cells, u64{entry.k}, std::bit_cast<u64>(entry.fpr)})
    digest = mix(mix(digest) ^ part);
  return 1 + scale(digest, kMaxSalt);
}

void check_size_options(const ShapeOptions& shape) {
  require(!shape.fpr || (*shape.fpr >= kMinFpr && *shape.fpr <= kMaxFpr),
          "<fpr> must lie between {} and {}", kMinFpr, kMaxFpr);
  require(shape.capacity != 0, "<capacity> must be at least 1");
}

void require_capacity(const BuildSpec& spec, u64 keys, u64 capacity) {
  if (keys <= capacity) return;
  fail(ErrorCode::full, "the input has {} distinct keys, more than the capacity of {}; {}", keys,
       capacity,
       spec.shape.like ? "build like a larger plan, made with `bitsieve create --capacity N`"
                       : "raise <capacity>, or leave it out");
}

void HashedKind::settle(BuildSpec& spec) const {
  check_size_options(spec.shape);
  if (spec.shape.capacity)
    spec.fixed = size(spec.scheme(), sizing_of(spec.shape, *spec.shape.capacity));
}

void HashedKind::take_size(const Store& model, BuildSpec& spec) const {
  if (model.entries().size() != 1) {
    fail(ErrorCode::refused, model.name(),
         "has several segments, so no file is like it; make a plan with `bitsieve create "
         "--capacity N`, and build like that");
  }
  spec.fixed = model.entries().front();
  spec.header.shard = model.header().shard || model.word(key_count_word(0)) == 0;
}

SegmentEntry HashedKind::segment_for(const BuildSpec& spec, u64 keys, std::optional<u64> least_hash,
                                     Header& header) const {
  SegmentEntry entry =
      spec.fixed ? *spec.fixed : size(spec.scheme(), sizing_of(spec.shape, std::max<u64>(keys, 1)));
  if (spec.fixed) require_capacity(spec, keys, entry.capacity);
  // Filters of one page stay alike, so that small ones merge into one and can be compared.
  if (least_hash && !spec.fixed && !spec.seeded && !is_foreign(spec.scheme().hash) &&
      entry.pages() > 1)
    entry.salt = make_salt(entry, mix(*least_hash) ^ keys);
  if (!spec.shape.like) header.fpr = entry.fpr;
  return entry;
}

void HashedKind::lay_out_empty(const BuildSpec& spec, bool /*for_plan*/, Contents& contents) const {
  require(spec.fixed.has_value(), "give the number of keys with <capacity>");
  contents.place(segment_for(spec, 0, {}, contents.header));
}

std::unique_ptr<Collector> HashedKind::collect(const BuildSpec& spec, const Budget& budget) const {
  return std::make_unique<HashCollector>(*this, spec, budget);
}

}  // namespace bitsieve
