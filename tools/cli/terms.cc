#include "terms.h"

namespace cli {
namespace {

Section kinds() {
  return {"KINDS",
          "The first four are filters: they find every key that was added, and any other at their "
          "false-positive rate. The last three are exact.",
          {{"bloom", "Any keys. It takes adds, and grows. 20.5 bits a key at a rate of 1e-4."},
           {"static", "Built once and then only read. 13.6 bits a key at 1e-4."},
           {"counting",
            "It takes adds and removes, up to its capacity, in 4.4 times the space of bloom."},
           {"classic",
            "A textbook m and k, or another system's filter. It takes adds, up to its capacity."},
           {"bitmap", "Dense integers or IPv4 addresses, in a bit for each value of their range."},
           {"tally", "The same in two bits, which count once, twice or many times."},
           {"ranges",
            "Sparse integers, addresses and their blocks, or UUIDs. A change swaps in a copy."}}};
}

Section key_rules() {
  return {
      "KEY RULES",
      "A rule says which spellings are one key. It is stored in the file, and every command "
      "applies it.",
      {{"text", "UTF-8, trimmed and composed (NFC), with its case. Blank lines are skipped."},
       {"fold", "As text, without case."},
       {"bytes", "The record exactly. A blank line is the empty key."},
       {"int",
        "Decimal or 0x, from -2^63 to 2^64 - 1. An exact kind is also built from lines A..B."},
       {"ip", "An IPv4 or IPv6 address. An exact kind is also built from blocks and ranges."},
       {"uuid", "128 bits in hex, with or without dashes."},
       {"hex", "A digest in either case, also in a line of sha256sum or with a count after it."},
       {"email", "As fold, less a display name or mailto:."},
       {"domain",
        "A DNS name, which covers every name under it. It is also found in a URL, an e-mail "
        "address, "
        "and a hosts, AdBlock or dnsmasq line."},
       {"host", "The same spellings, for that name alone."}}};
}

}  // namespace

std::vector<Section> sections() {
  return {
      kinds(),
      key_rules(),
      {"ENVIRONMENT",
       "",
       {{"TMPDIR",
         "Where top spills, and any command that cannot write beside its filter. Default "
         "/var/tmp."},
        {"BITSIEVE_SIMD", "Forces avx512, avx2, sse4 or baseline. No result depends on it."}}},
      {"EXIT STATUS",
       "An error outranks 0 and 1.",
       {{"0",
         "Done, or query or which selected a line. A closed pipe ends a command quietly with 0."},
        {"1", "They selected none."},
        {"2", "Bad usage, bad input, a refusal, an I/O error, or a file from a newer release."},
        {"3", "The filter file is damaged, or is no filter file."}}}};
}

}  // namespace cli
