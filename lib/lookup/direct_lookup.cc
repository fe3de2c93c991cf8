#include "lookup/direct_lookup.h"

#include "os/page_cache.h"

namespace bitsieve {

static_assert(8 * DirectLookup::kChecksumAt == kFixedChecksumAt &&
              8 * DirectLookup::kSegmentsAt == static_cast<u32>(Word::segments) &&
              8 * DirectLookup::kRowEndAt == row_end_at(0));

DirectLookup::Part DirectLookup::part_of(const Segment& segment) const {
  const SegmentEntry& entry = segment.entry();
  Part part{.segment = &segment,
            .pages = segment.data(),
            .kernels = ops_of(*store_).shortcuts(entry),
            .row_end = bitsieve::row_end(segment.index(), entry),
            .listed = encode_word(Word::segments, segment.index() + 1)};
  const std::optional<Interval> own = ops_of(*store_).values(entry);
  if (own && own->last >= kIntegerZero) {
    const u128 from = std::max(own->first, kIntegerZero);
    part.first_value = static_cast<u64>(from);
    part.values = static_cast<u64>(own->last - from) + 1;
    part.first_page = static_cast<u64>(from - own->first) / kPageBits;
    part.pages += part.first_page * kPageBytes;
  }
  return part;
}

void DirectLookup::attach(const Store& store, const std::atomic<i64>* next_look) {
  header = reinterpret_cast<const u64*>(store.bytes());
  if (store.segments().empty()) return;
  store_ = &store;
  first_ = part_of(*store.segments().front());
  holds_values_ = store.scheme().rule == KeyRule::integer && store.kind().cell_bits == 1 &&
                  ops_of(store).values(store.entries().front());
  if (!holds_values_ && first_.kernels.test_one == nullptr) {
    store_ = nullptr;
    return;
  }
  hasher_ = OneKeyHasher(store.scheme());
  next_look_ = next_look;
  may_warm_ = next_look == nullptr && store.header().exception_count == 0;
  checksum = fixed_checksum_ = word(kChecksumAt);
  first_.segment->require_intact();
  one_segment = first_.listed;
  row_end = first_.row_end;
  seed = hasher_.seed();
  pages = first_.pages;
  geometry = first_.kernels.geometry;
  test = first_.kernels.test_one;
  first_value = first_.first_value;
  values = first_.values;
}

void DirectLookup::note_exceptions() {
  constexpr u64 kBitsForEach = 64;
  const ExceptionList& list = store_->exceptions().list();
  excepted_.assign(std::bit_ceil(std::min(list.size() * kBitsForEach, 8 * kMiB)) / 64, 0);
  const bool is_integer = store_->scheme().rule == KeyRule::integer;
  for (size_t place = 0; place < list.bytes().size(); place = list.next(place)) {
    const auto value = static_cast<u64>(from_big_endian(list.at(place).substr(0, 16)));
    const u64 bit = scale(mix(holds_values_ ? value
                              : is_integer  ? mix(value ^ seed)
                                            : hash_bytes(list.at(place), seed)),
                          64 * excepted_.size());
    excepted_[bit / 64] |= u64{1} << bit % 64;
  }
}

void DirectLookup::update() {
  if (store_ == nullptr) return;
  if (may_warm_ && first_.segment->all_checked() && store_->lists_exactly(1) &&
      path == Path::none && !is_warm_) {
    const bool is_probe = first_.kernels.is_bloom_probe;
    is_warm_ = !holds_values_;
    if (store_->scheme().rule == KeyRule::integer)
      path = holds_values_                     ? Path::bits
             : is_probe && geometry.width == 1 ? Path::one_line
             : is_probe && geometry.width == 2 ? Path::two_lines
                                               : Path::kernel;
  }
  const std::span<const Segment* const> segments = store_->segments();
  if (count_ == segments.size()) return;
  if (store_->header().exception_count != 0) store_->exceptions();
  if (is_updating_.exchange(true)) return;
  if (!parts_) {
    parts_ = std::make_unique<std::array<Part, kMaxSegments>>();
    if (store_->header().exception_count != 0) note_exceptions();
  }
  for (unsigned i = count_; i < segments.size(); ++i) (*parts_)[i] = part_of(*segments[i]);
  count_ = std::max<unsigned>(count_, segments.size());
  is_updating_ = false;
}

std::optional<bool> DirectLookup::search(u64 number) const {
  const unsigned count = count_.load(std::memory_order_acquire);
  if (count == 0 || word(kSegmentsAt) != (*parts_)[count - 1].listed ||
      word(kChecksumAt) != checksum.load(std::memory_order_relaxed) ||
      (next_look_ != nullptr && coarse_time() >= *next_look_))
    return std::nullopt;
  // So that update() can open the quicker way.
  if (count == 1 && may_warm_ && first_.segment->all_checked() && path == Path::none && !is_warm_)
    return std::nullopt;
  bool hit = false;
  for (unsigned i = 0; i < count; ++i) {
    const Part& part = (*parts_)[i];
    const u64 bit = number - part.first_value;
    if (word(row_end_at(i) / 8) != part.row_end) return std::nullopt;
    if (holds_values_ && bit >= part.values) continue;
    if (!part.segment->all_checked()) {
      const u64 page = holds_values_ ? part.first_page + bit / kPageBits
                                     : scale(number, part.kernels.geometry.pages);
      if (!part.segment->is_checked(page)) {
        if (part.segment->is_empty(page)) continue;
        return std::nullopt;
      }
    }
    hit |= holds_values_
               ? (__atomic_load_n(part.pages + bit / 8, __ATOMIC_RELAXED) >> bit % 8 & 1) != 0
               : part.kernels.test_one(part.pages, part.kernels.geometry, number);
  }
  if (excepted_.empty()) return hit;
  const u64 bit = scale(mix(number), 64 * excepted_.size());
  return (excepted_[bit / 64] >> bit % 64 & 1) != 0 ? std::nullopt : std::optional(hit);
}

bool DirectLookup::answer_all(const Keys& keys, bool* hits) const {
  if (store_ == nullptr || holds_values_ || store_->scheme().rule != KeyRule::integer ||
      store_->header().exception_count != 0 || keys.width() != 8 || !keys.holds_integers() ||
      !is_same_file() || !first_.segment->all_checked())
    return false;
  const std::span integers(static_cast<const u64*>(keys.data()), keys.size());
  if (keys.form() == Keys::Form::signed_integers && any_negative(integers)) return false;
  first_.kernels.test_integers(pages, geometry, seed, integers, hits);
  first_.segment->require_intact();
  return true;
}

}  // namespace bitsieve
