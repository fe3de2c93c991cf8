// The fast parsers against the C library and utf8proc.
#include <arpa/inet.h>
#include <utf8proc.h>

#include <random>

#include "base/message.h"
#include "keys/address.h"
#include "keys/integer.h"
#include "keys/key_list.h"
#include "keys/repertoire.h"
#include "keys/unicode.h"
#include "support.h"

namespace bitsieve {
namespace {

std::string spelled(KeyRule rule, std::string_view text) {
  Interval values;
  if (parse_values(rule, text, values) != nullptr) return "bad";
  return values.first == values.last ? value_text(rule, values.first) : interval_text(rule, values);
}

TEST(Integers, ReadAndWriteAsTheLibraryDoes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 100'000; ++i) {
    const u64 bits = random() >> random() % 64;
    const std::string text =
        i % 2 == 0 ? std::to_string(bits) : std::to_string(static_cast<i64>(~bits));
    ASSERT_EQ(spelled(KeyRule::integer, text), text);
    std::string broken = text;
    broken[random() % text.size()] = "/:a\xb5"[i % 4];
    ASSERT_EQ(spelled(KeyRule::integer, broken), "bad") << broken;
  }
}

TEST(Integers, AreNeverWrappedOrCut) {
  for (const char* text : {"18446744073709551616", "-9223372036854775809", "0x10000000000000000",
                           "1.5", "1.000", "1e3", "1,000", "", "-", "0x", "--1", "1 2", "5..4"}) {
    EXPECT_EQ(spelled(KeyRule::integer, text), "bad") << text;
  }
  EXPECT_EQ(spelled(KeyRule::integer, "18446744073709551615"), "18446744073709551615");
  EXPECT_EQ(spelled(KeyRule::integer, "-0x8000000000000000"), "-9223372036854775808");
  EXPECT_EQ(spelled(KeyRule::integer, " +000000000000000000000007 "), "7");
  EXPECT_EQ(spelled(KeyRule::integer, "-0"), "0");
}

TEST(Addresses, TheQuickParserAgreesWithInetPton) {
  std::mt19937_64 random(2);
  int valid = 0;
  for (int i = 0; i < 300'000; ++i) {
    std::string text;
    for (int part = 0; part < 4; ++part)
      text += std::to_string(random() % 270 >> random() % 6) + (part < 3 ? "." : "");
    if (i % 2 == 0) text[random() % text.size()] = "0.9/: \xae"[random() % 7];
    in_addr theirs{};
    u128 ours = 0;
    const bool accepted = ::inet_pton(AF_INET, text.c_str(), &theirs) == 1;
    ASSERT_EQ(parse_dotted_quad(text, ours), accepted) << text;
    ASSERT_TRUE(!accepted || ours == kIpv4.first + ntohl(theirs.s_addr)) << text;
    valid += accepted ? 1 : 0;
  }
  EXPECT_GT(valid, 100'000);
}

TEST(Addresses, TakeEverySpelling) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"192.0.2.7:443", "192.0.2.7"},
      {"[::FFFF:192.0.2.7]:80", "192.0.2.7"},
      {"::ffff:c000:207", "192.0.2.7"},
      {"192.000.002.010", "192.0.2.10"},
      {"[2001:DB8:0::1]", "2001:db8::1"},
      {"fe80::1%br-lan", "fe80::1"},
      {"192.0.2.7\t12 # seen twice", "192.0.2.7"},
      {"192.0.2.7/30 ; REF", "192.0.2.4..192.0.2.7"},
      {"192.0.2.1 - 192.0.2.9", "192.0.2.1..192.0.2.9"},
      {"0.0.0.0/0", "0.0.0.0..255.255.255.255"},
      {"010.0.0.1", "bad"},
      {"192.0.2.7 192.0.2.8", "bad"},
      {"192.0.2.7/33", "bad"},
      {"192.0.2", "bad"},
      {"192.0.2.7:65536", "bad"},
      {"192.0.2.9-192.0.2.1", "bad"},
      {"::1-192.0.2.1", "bad"},
      {"42", "bad"}};
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(spelled(KeyRule::ip, text), expected) << text;
}

// The shortcut rests on no such character changing beside another.
TEST(Unicode, EveryCharacterComposesAsUtf8procSays) {
  for (utf8proc_int32_t code = 1; code < 0x20000; ++code) {
    // Some releases of utf8proc drop U+11A7.
    if (!utf8proc_codepoint_valid(code) || !is_assigned(code) || code == 0x11a7) continue;
    std::array<u8, 5> bytes{};
    utf8proc_encode_char(code, bytes.data());
    for (const char* before : {"e", "\u1100", "\uac00", "\u0b47"}) {
      const std::string text = before + std::string(reinterpret_cast<const char*>(bytes.data()));
      const std::unique_ptr<u8, void (*)(void*)> expected(
          utf8proc_NFC(reinterpret_cast<const u8*>(text.c_str())), std::free);
      std::string_view ours = text;
      std::string scratch;
      ASSERT_EQ(compose(ours, false, scratch), nullptr);
      ASSERT_EQ(ours, reinterpret_cast<const char*>(expected.get())) << code;
    }
  }
}

TEST(Unicode, FoldsCharacterByCharacterAsItDoesAWholeText) {
  const auto mapped = [](const std::string& text, int options) {
    u8* result = nullptr;
    utf8proc_map(reinterpret_cast<const u8*>(text.data()), static_cast<i64>(text.size()), &result,
                 static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
    return std::string(
        reinterpret_cast<char*>(std::unique_ptr<u8, void (*)(void*)>(result, std::free).get()));
  };
  for (utf8proc_int32_t code = 1; code < 0x20000; ++code) {
    if (!utf8proc_codepoint_valid(code) || !is_assigned(code)) continue;
    std::array<u8, 5> bytes{};
    utf8proc_encode_char(code, bytes.data());
    const std::string character(reinterpret_cast<const char*>(bytes.data()));
    const std::string text = phrase("\u0391{}{}E", character, character);
    std::string_view ours = text;
    std::string scratch;
    ASSERT_EQ(compose(ours, true, scratch), nullptr);
    ASSERT_EQ(ours, mapped(mapped(text, UTF8PROC_DECOMPOSE), UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD))
        << code;
  }
}

}  // namespace
}  // namespace bitsieve
