// Writes the benchmarks' inputs, fast enough to feed a pipe.
//
//   keygen lines FIRST COUNT          distinct lines of 33 bytes, numbered from FIRST
//   keygen digests FIRST COUNT        40 hex digits and a count, as in a list of breached passwords
//   keygen sample AMONG COUNT         lines with random numbers below AMONG
//   keygen table AMONG COUNT          the same as the second column of a CSV table
//   keygen names AMONG COUNT          host names of two to four labels, in random zones below AMONG
//   keygen events AMONG COUNT         the same in JSON lines, as Suricata logs them
//   keygen cycle FIRST PERIOD COUNT   32-bit integers: a bijection of FIRST + i % PERIOD
//   keygen random SEED COUNT          random 32-bit integers
//   keygen log COUNT                  an access log; its ten commonest addresses go to stderr
#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <vector>

#include "hash/mix.h"
#include "keys/address.h"
#include "keys/integer.h"

namespace {

using namespace bitsieve;  // NOLINT(google-build-using-namespace)

char* put(char* out, std::string_view text) {
  return out + text.copy(out, text.size());
}

char* put_key(char* out, u64 number) {
  const u64 bits = mix(number + 1);
  for (const unsigned shift : {0, 4}) {
    store(out + 2 * shift, (bits >> shift & kOnes * 15) + kOnes * 'a');
  }
  return put(out + 16, "@mail.example.io");
}

char* put_digest(char* out, u64 number) {
  for (u64 part = 0; part < 5; ++part) {
    const u64 digits = mix(mix(5 * number + part)) >> 4 & kOnes * 15;
    const u64 letters = (digits + kOnes * 6) >> 4 & kOnes;
    store(out + 8 * part, digits + kOnes * '0' + letters * 7);
  }
  return put(out + 40, ":1");
}

char* put_name(char* out, u64 among, u64 bits) {
  constexpr std::array<std::string_view, 4> kHosts = {"", "www.", "api.", "img7.cdn."};
  constexpr std::array<std::string_view, 4> kEndings = {".com", ".com", ".net", ".org"};
  u64 letters = mix(scale(bits, among) + 1);
  const std::string_view ending = kEndings.at(letters % 4);
  out = put(out, kHosts.at(bits % 4));
  for (const char* const end = out + 7 + letters / 4 % 7; out != end; letters /= 26)
    *out++ = static_cast<char>('a' + letters % 26);
  return put(out, ending);
}

u32 shuffle(u64 number) {
  auto x = static_cast<u32>(number);
  x = (x ^ x >> 16) * 0x7feb352d;
  x = (x ^ x >> 15) * 0x846ca68b;
  return x ^ x >> 16;
}

u64 random_number(u64 i) {
  return mix(mix(i + 12345));
}

template <class Line>
void write_lines(u64 count, Line line) {
  std::vector<char> buffer(256 * kKiB + 512);
  for (u64 i = 0; i < count;) {
    char* out = buffer.data();
    for (const char* const full = out + 256 * kKiB; i < count && out < full; ++i) {
      out = line(out, i);
      *out++ = '\n';
    }
    if (!std::cout.write(buffer.data(), out - buffer.data())) return;
  }
}

// Rank r is about as likely as 1 / r, among two million addresses.
void write_log(u64 count) {
  std::array<u64, 32> commonest{};
  write_lines(count, [&](char* out, u64 i) {
    const u64 bits = random_number(i);
    const u64 octave = u64{1} << scale(bits, 21);
    const u64 rank = octave + (bits & (octave - 1));
    commonest.at(rank < commonest.size() ? rank : 0)++;
    out = put(format_address(kIpv4.first + shuffle(rank), out),
              " - - [05/Mar/2026:10:00:00 +0000] \"GET /catalogue/item/");
    return put(format_integer(kIntegerZero + (bits >> 24 & 0xfffff), out), " HTTP/1.1\" 200 5120");
  });
  std::vector<std::pair<i64, std::string>> top;
  for (u64 rank = 1; rank < commonest.size(); ++rank) {
    std::array<char, kLongestAddress> text{};
    top.emplace_back(
        -static_cast<i64>(commonest.at(rank)),
        std::string(text.data(), format_address(kIpv4.first + shuffle(rank), text.data())));
  }
  std::ranges::sort(top);
  for (size_t i = 0; i < 10; ++i) std::cerr << -top[i].first << '\t' << top[i].second << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  const std::string what = argc > 1 ? argv[1] : "";
  std::vector<u64> n;
  for (int i = 2; i < argc; ++i) n.push_back(static_cast<u64>(std::strtod(argv[i], nullptr)));
  const auto is = [&](const char* name, size_t numbers) {
    return what == name && n.size() == numbers;
  };
  if (is("lines", 2)) {
    write_lines(n[1], [first = n[0]](char* out, u64 i) { return put_key(out, first + i); });
  } else if (is("digests", 2)) {
    write_lines(n[1], [first = n[0]](char* out, u64 i) { return put_digest(out, first + i); });
  } else if (is("sample", 2)) {
    write_lines(n[1], [among = n[0]](char* out, u64 i) {
      return put_key(out, scale(random_number(i), among));
    });
  } else if (is("table", 2)) {
    std::cout << "Name,Email,Joined\n";
    write_lines(n[1], [among = n[0]](char* out, u64 i) {
      return put(put_key(put(out, "\"Lind, Bo\","), scale(random_number(i), among)), ",2026-03-05");
    });
  } else if (is("names", 2)) {
    write_lines(n[1], [among = n[0]](char* out, u64 i) {
      return put_name(out, among, random_number(i + among));
    });
  } else if (is("events", 2)) {
    write_lines(n[1], [among = n[0]](char* out, u64 i) {
      const u64 bits = random_number(i + among);
      out = put(out, R"({"timestamp":"2026-03-05T10:00:00.000000+0000","flow_id":)");
      out = put(format_integer(kIntegerZero + (bits >> 14), out),
                R"(,"event_type":"dns","src_ip":")");
      out = put(format_address(kIpv4.first + shuffle(i), out),
                R"(","src_port":53211,"dest_ip":"192.0.2.53","dest_port":53,"proto":"UDP",)"
                R"("dns":{"type":"query","id":4711,"rrname":")");
      return put(put_name(out, among, bits), R"(","rrtype":"A","tx_id":0}})");
    });
  } else if (is("cycle", 3)) {
    write_lines(n[2], [first = n[0], period = n[1], at = u64{0}](char* out, u64) mutable {
      if (at == period) at = 0;
      return format_integer(kIntegerZero + shuffle(first + at++), out);
    });
  } else if (is("random", 2)) {
    write_lines(n[1], [start = n[0] << 40](char* out, u64 i) {
      return format_integer(kIntegerZero + (random_number(start + i) >> 32), out);
    });
  } else if (is("log", 1)) {
    write_log(n[0]);
  } else {
    std::cerr << "keygen: see the top of keygen.cc for its use\n";
    return 2;
  }
  return 0;
}
