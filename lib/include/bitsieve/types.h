#pragma once

#include <bitsieve/error.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bitsieve {

// The values of these four enums are stored in files. They are never reused.

enum class Kind : std::uint8_t { bloom = 1, classic, counting, bitmap, tally, ranges, static_ };

// Says which spellings are one key. Every interface applies the rule that the file stores.
enum class KeyRule : std::uint8_t {
  text = 1,  // UTF-8, trimmed and composed (NFC).
  bytes,     // Exactly as given.
  fold,      // `text` without case.
  integer,   // -2^63 to 2^64 - 1, in decimal or as 0x...
  ip,        // An IPv4 or IPv6 address in any spelling.
  hex,       // A digest in either case, less any ":count" or file name.
  domain,    // A DNS name, which also covers every name under it.
  host,      // The same spellings, for that name alone.
  email,     // `fold`, less a display name, "mailto:" and invisible characters.
  uuid,      // A 128-bit value, with or without dashes, braces or "urn:uuid:".
};

// Ids from `first_custom` up are the caller's: such a filter's keys are 64-bit hashes that the
// caller computed.
enum class Hash : std::uint16_t {
  none = 0,  // The exact kinds.
  xxh3,
  bkdr_sdbm_rs,
  leveldb,
  guava32,
  guava64,
  dcso,
  parquet,
  first_custom = 0x8000,
};

// How a key becomes the bytes that another system's hash reads.
enum class Funnel : std::uint8_t { bytes = 0, utf8, utf16, int32, int64 };

// The names that the command uses. The parsers throw an error that lists the valid ones.
BITSIEVE_API std::string to_string(Kind kind);
BITSIEVE_API std::string to_string(KeyRule rule);
BITSIEVE_API std::string to_string(Hash hash);
BITSIEVE_API std::string to_string(Funnel funnel);
BITSIEVE_API Kind parse_kind(std::string_view name);
BITSIEVE_API KeyRule parse_key_rule(std::string_view name);
BITSIEVE_API Hash parse_hash(std::string_view name);
BITSIEVE_API Funnel parse_funnel(std::string_view name);

// All that this release has.
BITSIEVE_API std::vector<Kind> kinds();
BITSIEVE_API std::vector<KeyRule> key_rules();
BITSIEVE_API std::vector<Hash> hashes();

inline constexpr Kind kDefaultKind = Kind::bloom;

struct KindFacts {
  std::string_view cells;  // What its m counts, such as "bits".
  bool exact = false;  // It keeps its keys themselves, which are then integers, addresses or UUIDs.
  bool in_place = false;        // A Writer changes it in place. It rewrites another exact kind.
  bool removes = false;         // A Writer can take keys out of it.
  bool counts_repeats = false;  // To add a key twice is not the same as once.
};

BITSIEVE_API KindFacts facts_of(Kind kind);

inline bool is_exact(Kind kind) {
  return facts_of(kind).exact;
}

// Makes any bytes safe to print on one line: escapes control characters and invalid UTF-8.
BITSIEVE_API std::string printable(std::string_view bytes);

// Such as "1.5 GiB".
BITSIEVE_API std::string size_text(std::uint64_t bytes);

BITSIEVE_API const char* version();

struct Progress {
  std::string_view phase;
  std::uint64_t bytes_done = 0;
  std::uint64_t bytes_total = 0;  // 0 when it is not known.
};

// The least memory budget.
inline constexpr std::uint64_t kMinMemory = std::uint64_t{32} << 20;

// The processors that this process may use, by its affinity and its cgroups' quotas.
BITSIEVE_API unsigned available_threads();

// What a job may use. No result depends on it.
struct Resources {
  unsigned threads = 0;      // 0: available_threads().
  std::uint64_t memory = 0;  // Bytes. 0: half of what the machine and the cgroup have free.
  std::filesystem::path temp_dir = {};  // Empty: beside the filter file, if there is one.
  std::function<void(const Progress&)> progress = {};  // Called from any thread, one at a time.
  // Once this is set, by another thread or a signal handler, long work soon throws ErrorCode::io
  // with the system error ECANCELED. No file is replaced then. A Writer first finishes what it has
  // read.
  const std::atomic<bool>* cancel = nullptr;
};

// Takes output in order, from any thread, one call at a time. It may throw to stop the job.
using Sink = std::function<void(std::string_view)>;

}  // namespace bitsieve
