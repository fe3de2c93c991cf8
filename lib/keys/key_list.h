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
#include "keys/string_pool.h"
#include "keys/value_text.h"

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

struct KeyOptions {
  bool takes_ranges = false;  // Without these two, such an item is a bad key.
  bool takes_allow_rules = false;
  u64 min_count = 0;  // A digest with a lower count is no key.
};

// One batch of keys in their canonical form. Each call replaces the batch before; the keys may
// point into what they were made from.
class KeyList : Pinned {
 public:
  explicit KeyList(const KeyScheme& scheme, KeyOptions options = {})
      : scheme_(scheme), options_(options) {}

  // The items in `refused` are empty, and are skipped with the fault given.
  void parse(std::span<const std::string_view> texts, Purity purity,
             std::span<const Skip> refused = {});
  // As parse(), for a caller's keys.
  void read(const Keys& keys);
  // Throws ErrorCode::bad_key for a key that the rule rejects, and for a blank one unless
  // `skip_blank`.
  void take(const Keys& keys, bool skip_blank);
  // Every value from one to the other, as the only item.
  void take_range(const Key& first, const Key& last);

  // Ends the batch, and frees what a long key has taken.
  void release() {
    pool_.release();
    std::string().swap(scratch_);
  }

  const KeyScheme& scheme() const { return scheme_; }
  const KeyView& view() const { return view_; }
  // In order. A range is here as kNoKey, and in ranges().
  std::span<const Skip> skips() const { return skips_; }
  std::span<const RangeKey> ranges() const { return ranges_; }
  // The names of allow rules, whose items are skipped as kNoKey.
  std::span<const std::string_view> allowed() const { return allowed_; }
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
  template <bool kEmail>
  void parse_text(std::span<const std::string_view> texts, bool plain);
  // Returns all of them, with what lies between.
  std::string_view lower_tight(std::span<const std::string_view> texts);
  void parse_digests(std::span<const std::string_view> texts);
  Fault parse_name(std::string_view& text);
  void parse_names(std::span<const std::string_view> texts, bool bare);
  template <class Quick>
  void parse_values(std::span<const std::string_view> texts, Quick quick);
  void take_integers(const Keys& keys);
  void spell_integers(const Keys& keys);
  void add_range(u32 item, Interval values);
  void apply_funnel();
  std::string_view lower(std::string_view text);

  KeyScheme scheme_;
  KeyOptions options_;
  KeyView view_;
  bool has_rare_vowel_ = false;
  Vector<std::string_view> bytes_;
  Vector<u64> low_;
  Vector<u64> high_;
  std::vector<Skip> skips_;
  std::vector<RangeKey> ranges_;
  std::vector<std::string_view> allowed_;
  Vector<std::string_view> texts_;
  Vector<u64> numerals_;
  std::string scratch_;
  StringPool pool_;
};

}  // namespace bitsieve
