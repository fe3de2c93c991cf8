#pragma once

#include "hash/hash.h"
#include "keys/unicode.h"
#include "kinds/kind.h"

namespace bitsieve {

// Takes keys straight to a kind's shortcuts. That is possible for a file that has one segment
// and no exceptions, once the key's page has been checked.
class DirectLookup {
 public:
  DirectLookup() = default;
  explicit DirectLookup(const Store& store) {
    const KeyScheme& scheme = store.scheme();
    if (store.segments().empty() || store.header().exception_count != 0) return;
    kernels_ = ops_of(store).shortcuts(store.entries().front());
    if (kernels_.test_one == nullptr) return;
    integers_ = scheme.rule == KeyRule::integer;
    bytes_ = scheme.rule == KeyRule::bytes;
    tight_text_ = scheme.rule == KeyRule::text;
    segment_ = store.segments().front();
    header_ = reinterpret_cast<u64*>(store.bytes());
    fixed_checksum_ = word(header_, kFixedChecksumAt);
    row_end_ = word(header_, row_end_at(0));
    segment_->require_intact();
    pages_ = segment_->data();
    seed_ = integers_ ? integer_salt(scheme.seed, false) : scheme.seed;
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

  // False if it cannot. The kernel takes integers of 64 bits that are not negative.
  bool answer(const Keys& keys, bool* hits) const {
    if (!integers_ || keys.width() != 8 || !keys.holds_integers() || !is_same_file() ||
        !segment_->all_checked())
      return false;
    const std::span values(static_cast<const u64*>(keys.data()), keys.size());
    if (keys.form() == Keys::Form::signed_integers && any_negative(values)) return false;
    kernels_.test_integers(pages_, kernels_.geometry, seed_, values, hits);
    segment_->require_intact();
    return true;
  }

 private:
  static u64 word(u64* header, u32 offset) {
    return std::atomic_ref(header[offset / 8]).load(std::memory_order_acquire);
  }

  // It has neither grown nor been overwritten.
  bool is_same_file() const {
    u64* const header = header_;
    return word(header, static_cast<u32>(Word::segments)) == encode_word(Word::segments, 1) &&
           word(header, kFixedChecksumAt) == fixed_checksum_ &&
           word(header, row_end_at(0)) == row_end_;
  }

  template <class Otherwise>
  bool test(u64 hash, Otherwise otherwise) const {
    if (is_same_file() && (segment_->all_checked() ||
                           segment_->is_checked(scale(hash, kernels_.geometry.pages)))) [[likely]]
      return kernels_.test_one(pages_, kernels_.geometry, hash);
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
  Shortcuts kernels_;
  u64 seed_ = 0;
};

}  // namespace bitsieve
