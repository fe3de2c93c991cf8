#include "keys/key_list.h"

#include <algorithm>
#include <utility>

#include "base/message.h"
#include "keys/address.h"
#include "keys/integer.h"
#include "keys/unicode.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

using Texts = std::span<const std::string_view>;

constexpr size_t kLargestBlock = kMiB;  // But for one that holds a single key.

template <class Items>
void grow(Items& items, size_t size) {
  if (items.size() <= size) items.resize(size + 1, boost::container::default_init);
}

bool is_hex(std::string_view text) {
  u8 strays = 0;
  for (const char c : text) {
    strays |= static_cast<u8>(static_cast<u8>(c - '0') > 9) &
              static_cast<u8>(static_cast<u8>((c | 0x20) - 'a') > 5);
  }
  return strays == 0;
}

u128 integer_at(const Keys& keys, size_t i) {
  const size_t width = keys.width();
  const u64 bits = load_short(static_cast<const char*>(keys.data()) + i * width, width);
  const bool negative = keys.form() == Keys::Form::signed_integers && bits >> (8 * width - 1) != 0;
  return negative ? bits | kMaxU64 << (8 * width - 1) : kIntegerZero + bits;
}

}  // namespace

void KeyList::start(size_t items) {
  skips_.clear();
  ranges_.clear();
  if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  if (!blocks_.empty() && blocks_.back().size() > kLargestBlock) blocks_.clear();
  block_used_ = 0;
  has_rare_vowel_ = false;
  if (has_values(scheme_.rule)) {
    grow(low_, items);
    grow(high_, items);
    view_ = {.size = items, .low = low_.data(), .high = high_.data()};
  } else {
    grow(bytes_, items);
    view_ = {.size = items, .bytes = bytes_.data()};
  }
}

char* KeyList::make_room(size_t size) {
  if (blocks_.empty() || block_used_ + size > blocks_.back().size()) {
    blocks_.emplace_back(std::max(size, std::min(kLargestBlock, 256 + 2 * block_used_)), '\0');
    block_used_ = 0;
  }
  return blocks_.back().data() + std::exchange(block_used_, block_used_ + size);
}

std::string_view KeyList::keep(size_t size) {
  if (size <= kLargestBlock) {
    char* const copy = make_room(size);
    return {copy, scratch_.copy(copy, size)};
  }
  block_used_ = blocks_.emplace_back(std::exchange(scratch_, {})).size();
  return {blocks_.back().data(), size};
}

void KeyList::parse(Texts texts, Purity purity, std::span<const Skip> refused) {
  start(texts.size());
  switch (scheme_.rule) {
    case KeyRule::bytes:
      if (refused.empty()) view_.bytes = texts.data();
      for (size_t item = 0; !refused.empty() && item < texts.size(); ++item) {
        bytes_[item - skips_.size()] = texts[item];
        if (skips_.size() < refused.size() && refused[skips_.size()].item == item) {
          skips_.push_back(refused[skips_.size()]);
        }
      }
      break;
    case KeyRule::text:
    case KeyRule::fold:
      if (purity != Purity::tight) {
        parse_text(texts, purity == Purity::plain);
      } else if (scheme_.rule == KeyRule::fold) {
        fold_tight(texts);
      } else {
        view_.bytes = texts.data();
      }
      break;
    case KeyRule::hex:
      parse_digests(texts);
      break;
    case KeyRule::integer:
      parse_values(
          texts,
          [](std::string_view text, u128& value) {
            u64 number = 0;
            const bool parsed = parse_short_decimal(text, number);
            value = join_halves(1, number);
            return parsed;
          },
          parse_integers);
      break;
    case KeyRule::ip:
      parse_values(texts, parse_dotted_quad, parse_addresses);
      break;
  }
  for (const Skip& skip : refused)
    *std::ranges::lower_bound(skips_, skip.item, {}, &Skip::item) = skip;
  view_.size -= skips_.size();
  apply_funnel();
}

void KeyList::parse_text(Texts texts, bool plain) {
  const bool fold = scheme_.rule == KeyRule::fold;
  std::string_view* out = bytes_.data();
  for (u32 item = 0; item < texts.size(); ++item) {
    std::string_view text = texts[item];
    const bool ascii = plain || is_plain(text);
    if (!ascii || !is_tight(text)) [[unlikely]] {
      text = ascii ? trim_ascii(text) : trim(text);
      Fault fault = text.empty() ? kNoKey : nullptr;
      if (fault == nullptr && !ascii) fault = compose(text, fold, scratch_);
      if (fault != nullptr) {
        skips_.push_back({item, fault});
        continue;
      }
      if (!ascii) {
        text = keep(text.size());
        has_rare_vowel_ |= text.find(kRareVowel) != std::string_view::npos;
      }
    }
    if (fold && ascii) {
      char* const lower = make_room(text.size());
      kernels().lower_ascii(text, lower);
      text = {lower, text.size()};
    }
    *out++ = text;
  }
}

void KeyList::fold_tight(Texts texts) {
  const std::string_view all(texts.front().begin(), texts.back().end());
  char* const lower = make_room(all.size());
  kernels().lower_ascii(all, lower);
  std::string_view* out = bytes_.data();
  for (const std::string_view text : texts)
    *out++ = {lower + (text.data() - all.data()), text.size()};
}

void KeyList::parse_digests(Texts texts) {
  std::string_view* out = bytes_.data();
  for (u32 item = 0; item < texts.size(); ++item) {
    const std::string_view text = is_tight(texts[item]) ? texts[item] : trim(texts[item]);
    const std::string_view digest = text.substr(0, text.find(':'));
    u64 count = 0;
    if (digest.empty() || !is_hex(digest) ||
        (digest.size() < text.size() &&
         !parse_short_decimal(text.substr(digest.size() + 1), count))) {
      skips_.push_back(
          {item, text.empty()
                     ? kNoKey
                     : "is not a digest in hex[; if the line holds more, pick it with <field>]"});
      continue;
    }
    char* const lower = make_room(digest.size());
    kernels().lower_ascii(digest, lower);
    *out++ = {lower, digest.size()};
  }
}

template <class Quick, class General>
void KeyList::parse_values(Texts texts, Quick quick, General general) {
  u64* const low = low_.data();
  u64* const high = high_.data();
  size_t count = 0;
  u64 all_high = 1;
  for (u32 item = 0; item < texts.size(); ++item) {
    u128 value = 0;
    if (!quick(texts[item], value)) [[unlikely]] {
      const std::string_view text = trim(texts[item]);
      Interval values;
      Fault fault = text.empty() ? kNoKey : general(text, values);
      if (fault == nullptr && values.first != values.last) {
        fault =
            take_ranges_
                ? kNoKey
                : "is a range, where one value is needed; only an exact kind is built from ranges";
        if (take_ranges_) add_range(item, values);
      }
      if (fault != nullptr) {
        skips_.push_back({item, fault});
        continue;
      }
      value = values.first;
    }
    low[count] = static_cast<u64>(value);
    high[count++] = high_half(value);
    all_high &= high_half(value) == 1 ? 1 : 0;
  }
  if (all_high == 1) view_.high = nullptr;
}

void KeyList::add_range(u32 item, Interval values) {
  // IPv4 addresses live inside the IPv6 space, but a block such as ::/8 does not mean them.
  if (scheme_.rule == KeyRule::ip && values.first < kIpv4.first && values.last >= kIpv4.last) {
    ranges_.push_back({item, {values.first, kIpv4.first - 1}});
    values.first = kIpv4.last + 1;
  }
  if (values.first <= values.last) ranges_.push_back({item, values});
}

void KeyList::take_range(const Key& first, const Key& last) {
  require(take_ranges_, "only the exact kinds take a range of keys");
  const auto value_of = [this](const Key& key) {
    KeyList end(scheme_);
    end.take(key.batch(), false);
    return end.view().value(0);
  };
  const Interval values{value_of(first), value_of(last)};
  if (values.first == values.last) return take(first.batch(), false);
  const bool mixed = contains(kIpv4, values.first) != contains(kIpv4, values.last);
  if (mixed || values.first > values.last)
    fail(ErrorCode::bad_key, "the key {} {}", interval_text(scheme_.rule, values),
         mixed ? kMixedRange : kBackwardRange);
  start(0);
  skips_.push_back({0, kNoKey});
  add_range(0, values);
}

void KeyList::apply_funnel() {
  const Funnel funnel = scheme_.funnel;
  if (funnel == Funnel::bytes || funnel == Funnel::utf8) return;
  constexpr Interval kInt32 = {kIntegerZero - (u64{1} << 31), kIntegerZero + 0xffffffff};
  const KeyView from = view_;
  grow(bytes_, from.size);
  view_ = {.bytes = bytes_.data()};
  std::vector<Skip> rejected;
  for (size_t i = 0; i < from.size; ++i) {
    Fault fault = nullptr;
    if (funnel == Funnel::utf16) {
      fault = to_utf16(from.bytes[i], scratch_);
      bytes_[view_.size] = keep(scratch_.size());
    } else {
      const bool narrow = funnel == Funnel::int32;
      if (narrow && !contains(kInt32, from.value(i)))
        fault = "does not fit the filter's 32-bit keys";
      bytes_[view_.size] = {reinterpret_cast<const char*>(from.low + i), narrow ? 4U : 8U};
    }
    if (fault != nullptr) {
      rejected.push_back({static_cast<u32>(item_of(i)), fault});
    } else {
      ++view_.size;
    }
  }
  if (rejected.empty()) return;
  skips_.insert(skips_.end(), rejected.begin(), rejected.end());
  std::ranges::sort(skips_, {}, &Skip::item);
}

void KeyList::take_integers(const Keys& keys) {
  start(0);
  const size_t size = keys.size();
  view_ = {.size = size, .low = static_cast<const u64*>(keys.data())};
  if (keys.width() == 4 && keys.form() == Keys::Form::unsigned_integers) {
    grow(low_, size);
    std::copy_n(static_cast<const u32*>(keys.data()), size, low_.begin());
    view_.low = low_.data();
  } else if (keys.width() != 8 ||
             (keys.form() == Keys::Form::signed_integers && any_negative({view_.low, size}))) {
    start(size);
    for (size_t i = 0; i < size; ++i) {
      const u128 value = integer_at(keys, i);
      low_[i] = static_cast<u64>(value);
      high_[i] = high_half(value);
    }
  }
  apply_funnel();
}

void KeyList::take(const Keys& keys, bool skip_blank) {
  using Form = Keys::Form;
  const size_t size = keys.size();
  const bool integers = keys.holds_integers();
  const auto* texts = static_cast<const std::string_view*>(keys.data());
  if (integers && scheme_.rule == KeyRule::integer) {
    take_integers(keys);
  } else {
    if (keys.form() != Form::views) {
      grow(texts_, size);
      texts = texts_.data();
    }
    if (integers) {
      numerals_.resize(size * kLongestInteger + 8);
      char* at = numerals_.data();
      for (size_t i = 0; i < size; ++i) {
        char* const end = format_integer(integer_at(keys, i), at);
        texts_[i] = {std::exchange(at, end), end};
      }
    } else if (keys.form() == Form::strings) {
      std::copy_n(static_cast<const std::string*>(keys.data()), size, texts_.begin());
    } else if (keys.form() == Form::packed) {
      const auto cut = [&](const auto* offsets) {
        for (size_t i = 0; i < size; ++i) {
          require(offsets[i] <= offsets[i + 1], "key offsets must not fall");
          texts_[i] = {keys.packed_bytes() + offsets[i], offsets[i + 1] - offsets[i]};
        }
      };
      keys.width() == 4 ? cut(static_cast<const u32*>(keys.data()))
                        : cut(static_cast<const u64*>(keys.data()));
    }
    parse({texts, size}, Purity::unknown);
  }
  for (const Skip& skip : skips_) {
    const bool range = std::ranges::binary_search(ranges_, skip.item, {}, &RangeKey::item);
    if (skip.fault == kNoKey && (skip_blank || range)) continue;
    fail(ErrorCode::bad_key, "the key {} {}",
         integers ? value_text(KeyRule::integer, integer_at(keys, skip.item))
                  : quote(texts[skip.item]),
         skip.fault);
  }
}

size_t KeyList::item_of(size_t key) const {
  // Before skip number n come n other skips, and keys for the rest of the items.
  const Skip* const first = skips_.data();
  const auto before = std::ranges::partition_point(skips_, [&](const Skip& skip) {
    return skip.item - static_cast<size_t>(&skip - first) <= key;
  });
  return key + (before - skips_.begin());
}

void KeyList::spread(bool* answers) const {
  size_t end = view_.size + skips_.size();
  for (size_t left = skips_.size(); left != 0; --left) {
    const size_t item = skips_[left - 1].item;
    std::copy_backward(answers + item + 1 - left, answers + end - left, answers + end);
    end = item;
  }
  for (const Skip& skip : skips_) answers[skip.item] = false;
}

Fault parse_values(KeyRule rule, std::string_view text, Interval& values) {
  text = trim(text);
  return text.empty() ? kNoKey
                      : (rule == KeyRule::ip ? parse_addresses : parse_integers)(text, values);
}

std::string value_text(KeyRule rule, u128 value) {
  std::array<char, kLongestAddress> text{};
  return {text.data(), (rule == KeyRule::ip ? format_address : format_integer)(value, text.data())};
}

std::string interval_text(KeyRule rule, const Interval& values) {
  return phrase("{}..{}", value_text(rule, values.first), value_text(rule, values.last));
}

std::string key_text(KeyRule rule, const KeyView& keys, size_t i) {
  return keys.bytes != nullptr ? quote(keys.bytes[i]) : value_text(rule, keys.value(i));
}

}  // namespace bitsieve
