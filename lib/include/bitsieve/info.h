#pragma once

#include <bitsieve/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bitsieve {

// A number of keys. A set of IPv6 addresses can have up to 2^128 members.
struct BITSIEVE_API Count {
  std::uint64_t value = 0;  // Stops at 2^64 - 1.
  std::string decimal = "0";

  double approximate() const;
  friend bool operator==(const Count& count, std::uint64_t n) {
    return count.decimal == std::to_string(n);
  }
};

enum class State {
  sealed,   // Every page has a checksum.
  writing,  // A writer has it open.
  unclean,  // A writer died. Answers are right, and the next writer seals the file.
};

enum class Accuracy { exact, estimate, upper_bound };

BITSIEVE_API std::string to_string(State state);
BITSIEVE_API std::string to_string(Accuracy accuracy);

struct SegmentInfo {
  std::uint64_t pages = 0;
  std::uint64_t m = 0;  // Cells: bits, counters or intervals.
  unsigned k = 0;
  std::uint64_t keys = 0;
  std::uint64_t capacity = 0;
  std::uint64_t bits_set = 0;  // The sum of the cells.
  double fill = 0;             // The share of the cells that are not zero.
  double fpr_target = 0;
  double fpr_now = 0;
  std::string range;  // Of an exact kind, as "A..B".
  std::vector<double>
      strip;  // The fill of up to 64 equal stretches; for `ranges`, as a share of the fullest.
  std::uint32_t salt = 0;  // Keeps its false positives apart from other filters'. 0: none.
  double span = 0;         // How many values the range has.
};

// One of the lists that a labelled file was built from.
struct Label {
  std::string name;
  Count keys;  // Distinct keys.
};

struct BITSIEVE_API Info {
  unsigned format_version = 0;
  Kind kind = Kind::bloom;
  Hash hash = Hash::none;
  Funnel funnel = Funnel::bytes;
  std::uint64_t seed = 0;
  KeyRule key_rule = KeyRule::text;
  std::uint64_t m = 0;  // Of all segments.
  unsigned k = 0;       // The largest of any segment.
  Count keys;           // Distinct keys.
  Accuracy keys_accuracy = Accuracy::exact;
  std::uint64_t capacity = 0;
  std::uint64_t bits_set = 0;
  double fill = 0;
  double fpr_target = 0;
  double fpr_now = 0;
  std::uint64_t exceptions = 0;
  std::optional<std::uint64_t> stuck_counters;  // Of a counting filter.
  std::vector<SegmentInfo> segments;
  std::uint64_t file_bytes = 0;
  // The least that any filter of these keys could take at the target rate, or any set of so many
  // random values or runs in its range. Not for a tally.
  std::optional<std::uint64_t> limit_bytes;
  State state = State::sealed;
  // A change of this counting filter or tally once stopped half way, so a count may be off.
  bool interrupted = false;
  // After a writer's death, pages that it had changed were sealed as they were found.
  bool sealed_unchecked = false;
  std::vector<Label> labels;                // In byte order. Empty unless the file is labelled.
  std::map<std::string, std::string> meta;  // The notes that it was built with.
  // 16 hex digits, equal for files that give the same answers from the same pages. It finds
  // accidents, and is no signature. Empty unless the file is sealed.
  std::string content_id;

  // The rate that the present segments would have if they held `total` keys in all.
  double fpr_at(std::uint64_t total) const;
};

// Describes a file from its header and page tables. It checks those. Of the pages, it reads only a
// sample, for the rate under the weak hashes of LevelDB and DCSO, and for where the members of
// `ranges` lie.
[[nodiscard]] BITSIEVE_API Info inspect(const std::filesystem::path& file);

struct Verification {
  State state = State::sealed;
  std::uint64_t pages = 0;
  std::uint64_t unchecked_pages = 0;  // Changed since the last sync.
  bool interrupted = false;           // These two are as in Info.
  bool sealed_unchecked = false;
};

// Checks every byte, and throws ErrorCode::damaged at the first fault.
BITSIEVE_API Verification verify(const std::filesystem::path& file,
                                 const Resources& resources = {});

}  // namespace bitsieve
