#pragma once

#include "hash/hash.h"
#include "keys/unicode.h"
#include "kinds/bloom.h"
#include "simd/kernels.h"
#include "store/store.h"

namespace bitsieve {

// Takes one key straight to the kernel. That is possible for a `bloom` file that has one segment
// and no exceptions, once the key's page has been checked.
class DirectLookup {
 public:
  DirectLookup() = default;
  explicit DirectLookup(const Store& store) {
    const Design& design = store.design();
    if (design.kind != Kind::bloom || store.header().exception_count != 0) return;
    integers_ = design.rule == KeyRule::integer;
    bytes_ = design.rule == KeyRule::bytes;
    tight_text_ = design.rule == KeyRule::text;
    segment_ = store.segments().front();
    header_ = reinterpret_cast<u64*>(store.bytes());
    fixed_checksum_ = word(header_, kFixedChecksumAt);
    row_end_ = word(header_, row_end_at(0));
    segment_->require_intact();
    pages_ = segment_->data();
    geometry_ = bloom_geometry(segment_->entry());
    test_ = kernels().bloom_tester(geometry_);
    seed_ = integers_ ? integer_salt(design.seed, false) : design.seed;
  }

  // Each answers, or else returns what `otherwise()` does.
  template <class Otherwise>
  bool contains(std::string_view text, Otherwise otherwise) const {
    const bool as_it_is = bytes_ || (tight_text_ && is_tight(text) && is_plain(text));
    return as_it_is ? test(hash_bytes(text, seed_), otherwise) : otherwise();
  }
  template <class Otherwise>
  bool contains(u64 natural, Otherwise otherwise) const {
    return integers_ ? test(mix(natural ^ seed_), otherwise) : otherwise();
  }
  template <class Otherwise>
  bool contains(i64 /*negative*/, Otherwise otherwise) const {
    return otherwise();
  }

 private:
  static u64 word(u64* header, u32 offset) {
    return std::atomic_ref(header[offset / 8]).load(std::memory_order_acquire);
  }

  template <class Otherwise>
  bool test(u64 hash, Otherwise otherwise) const {
    u64* const header = header_;
    const bool same_file =
        word(header, static_cast<u32>(Word::segments)) == encode_word(Word::segments, 1) &&
        word(header, kFixedChecksumAt) == fixed_checksum_ &&
        word(header, row_end_at(0)) == row_end_;
    if (same_file &&
        (segment_->all_checked() || segment_->is_checked(scale(hash, geometry_.pages)))) [[likely]]
      return test_(pages_, geometry_, hash);
    return otherwise();
  }

  bool integers_ = false;  // Which keys may go this way.
  bool bytes_ = false;
  bool tight_text_ = false;
  u64* header_ = nullptr;
  u64 fixed_checksum_ = 0;
  u64 row_end_ = 0;
  const Segment* segment_ = nullptr;
  const u8* pages_ = nullptr;
  BloomTestOne test_ = nullptr;
  BloomGeometry geometry_;
  u64 seed_ = 0;
};

}  // namespace bitsieve
