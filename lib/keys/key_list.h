// The key rules: from what a caller or a file gives to the one form that is hashed or stored.
#pragma once

#include <bitsieve/keys.h>

#include <boost/container/small_vector.hpp>
#include <span>
#include <string>
#include <vector>

#include "format/header.h"
#include "format/values.h"
#include "keys/fault.h"

namespace bitsieve {

// An item of a batch that gave no single key.
struct Skip {
  u32 item;
  Fault fault;
};

// An item that is a range of values.
struct RangeKey {
  u32 item;
  Interval values;
};

// What a caller has found out about a batch of texts on its way.
enum class Purity {
  unknown,
  plain,  // No byte is zero or beyond ASCII.
  tight,  // Plain, with nothing to trim, and in order within one buffer.
};

// One batch of keys in their canonical form. Each call replaces the batch before; the keys may
// point into what they were made from.
class KeyList : Pinned {
 public:
  // Unless `take_ranges`, a range is a bad key.
  explicit KeyList(const KeyScheme& scheme, bool take_ranges = false)
      : scheme_(scheme), take_ranges_(take_ranges) {}

  // The items in `refused` are empty, and are skipped with the fault given.
  void parse(std::span<const std::string_view> texts, Purity purity,
             std::span<const Skip> refused = {});
  // Throws ErrorCode::bad_key for a key that the rule rejects, and for a blank one unless
  // `skip_blank`.
  void take(const Keys& keys, bool skip_blank);
  // Every value from one to the other, as the only item.
  void take_range(const Key& first, const Key& last);

  // Ends the batch, and frees what a long key has taken.
  void release() {
    blocks_.clear();
    std::string().swap(scratch_);
  }

  const KeyScheme& scheme() const { return scheme_; }
  const KeyView& view() const { return view_; }
  // In order. A range is here as kNoKey, and in ranges().
  std::span<const Skip> skips() const { return skips_; }
  std::span<const RangeKey> ranges() const { return ranges_; }
  // Whether some key has kRareVowel, in UTF-8.
  bool has_rare_vowel() const { return has_rare_vowel_ && scheme_.funnel != Funnel::utf16; }
  // The item that key number `key` came from.
  size_t item_of(size_t key) const;
  // Turns an answer for each key, at the start of `answers`, into one for each item.
  void spread(bool* answers) const;

 private:
  // A call for one key allocates nothing.
  template <class T>
  using Vector = boost::container::small_vector<T, 2>;

  void start(size_t items);
  void parse_text(std::span<const std::string_view> texts, bool plain);
  void fold_tight(std::span<const std::string_view> texts);
  void parse_digests(std::span<const std::string_view> texts);
  template <class Quick, class General>
  void parse_values(std::span<const std::string_view> texts, Quick quick, General general);
  void take_integers(const Keys& keys);
  void add_range(u32 item, Interval values);
  void apply_funnel();
  char* make_room(size_t size);
  // Takes the start of `scratch_`.
  std::string_view keep(size_t size);

  KeyScheme scheme_;
  bool take_ranges_;
  KeyView view_;
  bool has_rare_vowel_ = false;
  Vector<std::string_view> bytes_;
  Vector<u64> low_;
  Vector<u64> high_;
  std::vector<Skip> skips_;
  std::vector<RangeKey> ranges_;
  Vector<std::string_view> texts_;
  std::string numerals_;
  std::string scratch_;
  // Rewritten keys. A block never moves, and the last is kept for the next batch.
  Vector<std::string> blocks_;
  size_t block_used_ = 0;
};

// One value or range, such as an option gives.
Fault parse_values(KeyRule rule, std::string_view text, Interval& values);
// The canonical spelling of a value.
std::string value_text(KeyRule rule, u128 value);
std::string interval_text(KeyRule rule, const Interval& values);
// A key for a message.
std::string key_text(KeyRule rule, const KeyView& keys, size_t i);

}  // namespace bitsieve
