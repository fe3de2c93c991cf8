#include "keys/key_list.h"

#include <algorithm>
#include <utility>

#include "base/message.h"
#include "keys/address.h"
#include "keys/ascii.h"
#include "keys/digest.h"
#include "keys/email.h"
#include "keys/host_name.h"
#include "keys/integer.h"
#include "keys/name_line.h"
#include "keys/unicode.h"
#include "keys/uuid.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

using Texts = std::span<const std::string_view>;

template <class Items>
void grow(Items& items, size_t size) {
  if (items.size() <= size) items.resize(size + 1, boost::container::default_init);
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
  allowed_.clear();
  pool_.clear();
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

std::string_view KeyList::lower(std::string_view text) {
  char* const copy = pool_.take(text.size());
  kernels().lower_ascii(text, copy);
  return {copy, text.size()};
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
        parse_text<false>(texts, purity == Purity::plain);
      } else if (scheme_.rule == KeyRule::fold) {
        lower_tight(texts);
      } else {
        view_.bytes = texts.data();
      }
      break;
    case KeyRule::email:
      parse_text<true>(texts, purity != Purity::unknown);
      break;
    case KeyRule::domain:
    case KeyRule::host:
      parse_names(texts, purity == Purity::tight && kernels().are_bare_names(lower_tight(texts)));
      break;
    case KeyRule::hex:
      parse_digests(texts);
      break;
    case KeyRule::integer:
      parse_values(texts, [](std::string_view text, u128& value) {
        u64 number = 0;
        const bool parsed = parse_short_decimal(text, number);
        value = join_halves(1, number);
        return parsed;
      });
      break;
    case KeyRule::ip:
      parse_values(texts, parse_dotted_quad);
      break;
    case KeyRule::uuid:
      parse_values(texts, parse_bare_uuid);
      break;
  }
  for (const Skip& skip : refused)
    *std::ranges::lower_bound(skips_, skip.item, {}, &Skip::item) = skip;
  view_.size -= skips_.size();
  apply_funnel();
}

template <bool kEmail>
void KeyList::parse_text(Texts texts, bool plain) {
  const bool fold = scheme_.rule != KeyRule::text;
  std::string_view* out = bytes_.data();
  for (u32 item = 0; item < texts.size(); ++item) {
    std::string_view text = texts[item];
    const bool ascii = plain || is_plain(text);
    if (kEmail || !ascii || !is_tight(text)) [[unlikely]] {
      if (kEmail && !ascii) text = pool_.copy(without_invisibles(text));
      text = ascii ? trim_ascii(text) : trim(text);
      Fault fault = text.empty() ? kNoKey : kEmail ? find_email(text) : nullptr;
      if (fault == nullptr && !ascii) fault = compose(text, fold, scratch_);
      if (fault != nullptr) {
        skips_.push_back({item, fault});
        continue;
      }
      if (!ascii) {
        text = pool_.keep(scratch_, text.size());
        has_rare_vowel_ |= !kEmail && has(text, kRareVowel);
      }
    }
    *out++ = fold && ascii ? lower(text) : text;
  }
}

std::string_view KeyList::lower_tight(Texts texts) {
  const std::string_view all(texts.front().begin(), texts.back().end());
  const std::string_view lowered = lower(all);
  std::string_view* out = bytes_.data();
  for (const std::string_view text : texts)
    *out++ = {lowered.data() + (text.data() - all.data()), text.size()};
  return lowered;
}

void KeyList::parse_digests(Texts texts) {
  std::string_view* out = bytes_.data();
  for (u32 item = 0; item < texts.size(); ++item) {
    std::string_view text = is_tight(texts[item]) ? texts[item] : trim(texts[item]);
    std::optional<u64> count;
    Fault fault = find_digest(text, count);
    if (fault == nullptr && options_.min_count != 0 && count < options_.min_count)
      fault = count ? kNoKey : "has no count, which <min-count> needs";
    if (fault != nullptr) {
      skips_.push_back({item, fault});
    } else {
      *out++ = lower(text);
    }
  }
}

[[gnu::noinline]] Fault KeyList::parse_name(std::string_view& text) {
  Names names;
  const Fault fault = find_names(trim(text), names);
  if (fault != nullptr && (fault != kAllowRule || !options_.takes_allow_rules)) return fault;
  if (fault == nullptr && names.size() > 1) return kSeveralKeys;
  for (std::string_view& name : names) {
    if (const Fault wrong = make_canonical(name, pool_)) return wrong;
    if (fault == kAllowRule) allowed_.push_back(name);
  }
  text = names.front();
  return fault == kAllowRule ? kNoKey : nullptr;
}

// With `bare`, `bytes_` has the texts in lower case, and they are bare names.
void KeyList::parse_names(Texts texts, bool bare) {
  std::string_view* const names = bytes_.data();
  size_t count = 0;
  for (u32 item = 0; item < texts.size(); ++item) {
    const std::string_view text = texts[item];
    const bool fits = text.size() - 1 < kLongestLabel;
    const char* const lowered = !fits ? nullptr : bare ? names[item].data() : lower(text).data();
    if (fits && (bare || (kernels().are_bare_names({lowered, text.size()}) &&
                          text.find('\n') == kNowhere && text.find('\r') == kNowhere))) [[likely]] {
      names[count++] = {lowered, text.size() - (text.back() == '.' ? 1 : 0)};
    } else if (const Fault fault = parse_name(names[count] = text)) {
      skips_.push_back({item, fault});
    } else {
      ++count;
    }
  }
}

template <class Quick>
void KeyList::parse_values(Texts texts, Quick quick) {
  u64* const low = low_.data();
  u64* const high = high_.data();
  size_t count = 0;
  u64 all_high = 1;
  for (u32 item = 0; item < texts.size(); ++item) {
    u128 value = 0;
    if (!quick(texts[item], value)) [[unlikely]] {
      Interval values;
      Fault fault = bitsieve::parse_values(scheme_.rule, texts[item], values);
      if (fault == nullptr && values.first != values.last) {
        fault =
            options_.takes_ranges
                ? kNoKey
                : "is a range, where one value is needed; only an exact kind is built from ranges";
        if (options_.takes_ranges) add_range(item, values);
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
  require(options_.takes_ranges, "only the exact kinds take a range of keys");
  const auto value_of = [this](const Key& key) {
    KeyList end(scheme_);
    end.take(key.batch(), false);
    return end.view().value(0);
  };
  const Interval values{value_of(first), value_of(last)};
  if (values.first == values.last) return take(first.batch(), false);
  const bool mixed =
      scheme_.rule == KeyRule::ip && contains(kIpv4, values.first) != contains(kIpv4, values.last);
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
      bytes_[view_.size] = pool_.keep(scratch_, scratch_.size());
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

void KeyList::spell_integers(const Keys& keys) {
  const std::span wide(static_cast<const u64*>(keys.data()), keys.size());
  grow(numerals_, 3 * keys.size());
  if (keys.width() == 8 && (keys.form() == Keys::Form::unsigned_integers || !any_negative(wide)))
    return kernels().spell_naturals(wide, numerals_.data(), texts_.data());
  char* at = reinterpret_cast<char*>(numerals_.data());
  for (size_t i = 0; i < keys.size(); ++i) {
    char* const end = format_integer(integer_at(keys, i), at);
    texts_[i] = {std::exchange(at, end), end};
  }
}

void KeyList::read(const Keys& keys) {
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
      spell_integers(keys);
      if (keeps_numerals(scheme_.rule)) {
        start(size);
        view_.bytes = texts;
        return apply_funnel();
      }
    } else if (keys.form() == Form::arrow_views) {
      const auto* const buffers = reinterpret_cast<const char* const*>(keys.packed_bytes());
      for (size_t i = 0; i < size; ++i) {
        // Its size, then the text itself if it is short, or else a buffer and an offset.
        const char* const view = static_cast<const char*>(keys.data()) + 16 * i;
        const u32 length = load<u32>(view);
        texts_[i] = {length <= 12 ? view + 4 : buffers[load<u32>(view + 8)] + load<u32>(view + 12),
                     length};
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
}

void KeyList::take(const Keys& keys, bool skip_blank) {
  read(keys);
  const auto* texts = keys.form() == Keys::Form::views
                          ? static_cast<const std::string_view*>(keys.data())
                          : texts_.data();
  for (const Skip& skip : skips_) {
    const bool range = std::ranges::binary_search(ranges_, skip.item, {}, &RangeKey::item);
    if (!is_error(skip.fault) && (skip_blank || range || !allowed_.empty())) continue;
    fail(ErrorCode::bad_key, "the key {} {}",
         keys.holds_integers() ? value_text(KeyRule::integer, integer_at(keys, skip.item))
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

}  // namespace bitsieve
