#include "keys/address.h"
#include "keys/ascii.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <utility>

namespace bitsieve {
namespace {

constexpr Fault kNotAddress =
    "is not an IP address[; if the line holds more, pick it with <field>]";

bool parse_number(std::string_view text, u64 most, u64& number) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end && number <= most;
}

Fault parse_ipv4(std::string_view text, u128& value) {
  const bool padded = text.size() == 15;  // As in 010.001.002.003, which lists use to sort.
  u64 address = 0;
  bool ambiguous = false;
  for (int i = 0; i < 4; ++i) {
    const size_t dot = i < 3 ? text.find('.') : text.size();
    u64 octet = 0;
    if (dot > 3 || !parse_number(text.substr(0, dot), 255, octet)) return kNotAddress;
    ambiguous |= text[0] == '0' && octet > 7 && !padded;
    address = address << 8 | octet;
    text.remove_prefix(std::min(dot + 1, text.size()));
  }
  value = kIpv4.first + address;
  return ambiguous ? "has a leading zero, which some programs read as octal; remove it" : nullptr;
}

Fault parse_ipv6(std::string_view text, u128& value) {
  text = text.substr(0, text.find('%'));  // A zone names an interface, not an address.
  std::array<char, kLongestAddress> terminated{};
  std::array<char, 16> bytes{};
  if (text.size() >= terminated.size() || text.find('\0') != kNowhere) return kNotAddress;
  text.copy(terminated.data(), text.size());
  if (::inet_pton(AF_INET6, terminated.data(), bytes.data()) != 1) return kNotAddress;
  value = from_big_endian({bytes.data(), bytes.size()});
  return nullptr;
}

// `bits` gets the width of the family that the address is written in.
Fault parse_endpoint(std::string_view text, u128& value, unsigned& bits) {
  u64 port = 0;
  const size_t colon = text.rfind(':');
  // Without brackets, only an address that ends in dotted form can be told from its port.
  if (colon != kNowhere && colon != 0 && (text[colon - 1] == ']' || text.find('.') < colon)) {
    if (!parse_number(text.substr(colon + 1), 65535, port)) return kNotAddress;
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  bits = text.find(':') == kNowhere ? 32 : 128;
  return bits == 32 ? parse_ipv4(text, value) : parse_ipv6(text, value);
}

bool parse_netmask(std::string_view text, u64& prefix) {
  u128 mask = 0;
  if (parse_ipv4(text, mask) != nullptr) return false;
  prefix = std::countl_one(static_cast<u32>(mask));
  return std::cmp_equal(prefix, std::popcount(static_cast<u32>(mask)));
}

Fault parse_block(std::string_view text, Interval& values) {
  const size_t cut = text.find_first_of("/ \t");
  unsigned bits = 0;
  if (const Fault fault = parse_endpoint(text.substr(0, cut), values.first, bits)) return fault;
  u64 prefix = bits;
  if (cut != kNowhere) {
    const std::string_view width = trim_ascii(text.substr(cut + 1));
    const bool masked = bits == 32 && parse_netmask(width, prefix);
    // After a blank, a shorter mask is as likely to be a second address.
    if (text[cut] != '/' && (!masked || prefix < 8)) return kNotAddress;
    if (!masked && !parse_number(width, bits, prefix))
      return "has no valid prefix length or netmask after the slash";
  }
  const u128 hosts = prefix == bits ? 0 : kMaxU128 >> (128 - bits + prefix);
  values = {values.first & ~hosts, values.first | hosts};
  return nullptr;
}

// Nothing if the text has no joint, and so is no range.
std::optional<Fault> parse_range(std::string_view text, Interval& values) {
  const size_t dots = text.find("..");
  const size_t joint = dots != kNowhere ? dots : text.substr(0, text.find('%')).find('-');
  if (joint == kNowhere) return std::nullopt;
  unsigned first_bits = 0;
  unsigned last_bits = 0;
  Fault fault = parse_endpoint(trim_ascii(text.substr(0, joint)), values.first, first_bits);
  if (fault != nullptr) return fault;
  const std::string_view last = trim_ascii(text.substr(joint + (dots != kNowhere ? 2 : 1)));
  fault = parse_endpoint(last, values.last, last_bits);
  if (fault != nullptr) return fault;
  if (first_bits != last_bits) return kMixedRange;
  return values.first <= values.last ? nullptr : kBackwardRange;
}

// "A - B , LEVEL , LABEL" as in ipfilter.dat, or "LABEL:A-B" as in a .p2p list.
std::optional<Fault> parse_labelled_range(std::string_view text, Interval& values) {
  constexpr u64 kHighestBlocked = 127;
  std::string_view rest = text;
  if (const std::string_view range = cut_token(rest, ",");
      range.size() < text.size() && parse_range(range, values) == Fault()) {
    u64 level = 0;
    return parse_number(trim_ascii(cut_token(rest, ",")), 255, level) && level > kHighestBlocked
               ? kOtherRule
               : nullptr;
  }
  const size_t colon = text.rfind(':');
  return colon != kNowhere && parse_range(text.substr(colon + 1), values) == Fault()
             ? std::optional(Fault())
             : std::nullopt;
}

std::string_view without_remarks(std::string_view text) {
  const size_t remark = text.find_first_of("#;");
  // In "A;B" the semicolon is a table's delimiter, and dropping B would cut a range short.
  const bool delimits = remark < text.size() - 1 && text[remark] == ';' &&
                        !is_ascii_space(text[remark - 1]) &&
                        text.find_first_not_of("0123456789abcdefABCDEF", remark + 1) ==
                            text.find_first_of(".:", remark) &&
                        text.find_first_of(".:", remark) != kNowhere;
  if (!delimits) text = trim_ascii(text.substr(0, remark));
  const size_t gap = text.find_last_of(" \t,");
  if (gap == kNowhere) return text;
  double score = 0;
  const auto [stop, error] = std::from_chars(&text[gap] + 1, text.data() + text.size(), score);
  return error == std::errc() && stop == text.data() + text.size()
             ? text.substr(0, text.find_last_not_of(" \t,", gap) + 1)
             : text;
}

}  // namespace

bool parse_dotted_quad(std::string_view text, u128& value) {
  const size_t size = text.size();
  if (size - 7 > 8) return false;
  // Its two ends in registers, so that the dots are found and the numbers cut out without a branch.
  const u64 head = size > 7 ? load<u64>(text.data()) : load_short(text.data(), 7);
  const u64 tail = size > 7 ? load<u64>(text.data() + size - 8) : head << 8;
  const auto dots_in = [](u64 word) {
    word ^= kOnes * '.';
    const u64 zeros = ~(((word & kOnes * 0x7f) + kOnes * 0x7f) | word) & kOnes * 0x80;
    return (zeros >> 7) * 0x0102040810204080 >> 56;
  };
  const u64 first = dots_in(head);
  const u64 last = dots_in(tail);
  // Where each number ends: the first two in the head, and the others in the tail.
  const unsigned a = std::countr_zero(first | 0x80);
  const unsigned b = std::countr_zero((first & (first - 1)) | 0x80);
  const unsigned c = std::bit_width(last | 1) - 1;
  const auto third_length = static_cast<unsigned>(size + c - b - 9);
  u64 bad = ~(first >> b & last >> c) & 1;
  // Each in the top three bytes of a u32, two to a word.
  const auto number = [&bad](u64 word, unsigned end, unsigned length) {
    const u64 digits = ((word ^ kOnes * '0') << (8 * (8 - end) % 64)) >> (8 * (8 - length) % 64);
    bad |=
        static_cast<u64>(length - 1 > 2) | static_cast<u64>((length > 1) & ((digits & 0xff) == 0));
    return digits << (8 * (4 - length) % 32);
  };
  const auto octets = [&bad](u64 digits) {
    bad |= (digits | (digits + kOnes * 0x76)) & kOnes * 0x80;
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    bad |= digits & 0x0000ff000000ff00;
    return (digits << 8 | digits >> 32) & 0xffff;
  };
  const u64 high = octets(number(head, a, a) | number(head, b, b - a - 1) << 32);
  value = kIpv4.first +
          (high << 16 | octets(number(tail, c, third_length) | number(tail, 8, 7 - c) << 32));
  return bad == 0;
}

Fault parse_addresses(std::string_view text, Interval& values) {
  if (starts_comment(text.front())) return kNoKey;
  const std::string_view bare = without_remarks(text);
  const std::optional<Fault> as_range = parse_range(bare, values);
  const Fault fault = as_range ? *as_range : parse_block(bare, values);
  return fault != nullptr ? parse_labelled_range(text, values).value_or(fault) : nullptr;
}

bool is_address(std::string_view text) {
  Interval values;
  return !has_any_of(text, kBlanks) && parse_block(text, values) == nullptr;
}

char* format_address(u128 value, char* out) {
  if (contains(kIpv4, value)) {
    for (int shift = 24; shift >= 0; shift -= 8) {
      out = std::to_chars(out, out + 3, static_cast<u8>(value >> shift)).ptr;
      *out++ = '.';
    }
    return out - 1;
  }
  ::inet_ntop(AF_INET6, big_endian(value).data(), out, kLongestAddress);
  return out + std::strlen(out);
}

void append_blocks(Interval values, std::string& out) {
  for (;;) {
    const u128 first = values.first;
    const bool ipv4 = contains(kIpv4, first);
    const u128 last = first < kIpv4.first ? std::min(values.last, kIpv4.first - 1) : values.last;
    u128 hosts = 0;
    unsigned prefix = ipv4 ? 32 : 128;
    for (; prefix != 0 && (first & (hosts + 1)) == 0 && (first | hosts << 1 | 1) <= last;
         --prefix) {
      hosts = hosts << 1 | 1;
    }
    std::array<char, kLongestAddress> text{};
    out.append(text.data(), format_address(first, text.data()));
    if (hosts != 0) out += "/" + std::to_string(prefix);
    out += '\n';
    if ((first | hosts) == values.last) return;
    values.first = (first | hosts) + 1;
  }
}

}  // namespace bitsieve
