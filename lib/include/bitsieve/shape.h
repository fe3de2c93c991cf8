#pragma once

#include <bitsieve/input.h>
#include <bitsieve/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>

namespace bitsieve {

inline constexpr double kDefaultFpr = 1e-4;
// Of choose_shape() under the key rule `domain`, where a false positive hides all names under it.
inline constexpr double kDomainFpr = 1e-9;

// A kind takes the options that its shape has. Without a capacity, a build sizes the filter for the
// distinct keys that it gets.

struct Bloom {
  static constexpr Kind kKind = Kind::bloom;
  std::optional<std::uint64_t> capacity = {};
  double fpr = kDefaultFpr;
};

struct Counting {
  static constexpr Kind kKind = Kind::counting;
  std::optional<std::uint64_t> capacity = {};
  double fpr = kDefaultFpr;
};

// A third smaller than Bloom, and never changes. It is sized for the keys that it gets: a capacity
// is only a limit on them, or the number to plan for.
struct Static {
  static constexpr Kind kKind = Kind::static_;
  std::optional<std::uint64_t> capacity = {};
  double fpr = kDefaultFpr;
};

// Sized by `fpr` or by `bits_per_key`; with neither, for the default rate.
struct Classic {
  static constexpr Kind kKind = Kind::classic;
  std::optional<std::uint64_t> capacity = {};
  std::optional<double> fpr = {};
  std::optional<double> bits_per_key = {};
  std::optional<unsigned> probes = {};
};

// `range` is "A..B", both ends included, spelled by the key rule. Empty: found from the keys.
struct Bitmap {
  static constexpr Kind kKind = Kind::bitmap;
  std::string range = {};
};

struct Tally {
  static constexpr Kind kKind = Kind::tally;
  std::string range = {};
};

struct Ranges {
  static constexpr Kind kKind = Kind::ranges;
};

// The kind, size, hash, seed, salt and key rule of another file.
struct Like {
  std::filesystem::path file;
};

using Shape = std::variant<Bloom, Counting, Classic, Bitmap, Tally, Ranges, Like, Static>;

struct BuildOptions {
  // By default `text`; `integer` for the exact kinds; `bytes` under another system's hash. A file
  // with another rule is replaced only if this is set.
  std::optional<KeyRule> key = {};
  std::optional<Hash> hash = {};  // By default xxh3. Other systems' hashes need `classic`.
  std::optional<Funnel> funnel = {};
  // Without one, a filter of several pages that sizes itself is salted by its keys, so that its
  // false positives are not those of any other.
  std::optional<std::uint64_t> seed = {};
  // commit() fails with fewer distinct keys. By default 1, or 0 for Like.
  std::optional<std::uint64_t> min_keys = {};
  // Keys that the filter must report absent. Fields and columns apply only if a file has them.
  std::optional<Input> except = {};

  // As in Resources.
  unsigned threads = 0;
  std::uint64_t memory = 0;
  std::filesystem::path temp_dir = {};
  std::function<void(const Progress&)> progress = {};

  // Under the key rule `hex`: takes only the "HEX:count" keys with at least this count.
  std::uint64_t min_count = 0;

  // Also stores which lists hold each key, for a FilterSet. It needs `ranges` or `static`.
  bool labels = false;
  // Notes, which change no answer.
  std::map<std::string, std::string> meta = {};
  const std::atomic<bool>* cancel = nullptr;  // As in Resources.
};

// A shape as loose options, the way that the command and other languages take it.
struct ShapeOptions {
  std::optional<Kind> kind = {};
  std::optional<double> fpr = {};
  std::optional<std::uint64_t> capacity = {};
  std::optional<std::string> range = {};
  std::optional<std::filesystem::path> like = {};
  std::optional<double> bits_per_key = {};
  std::optional<unsigned> probes = {};
};

// Without a kind, a range means `bitmap`, the options of a classic filter mean `classic`, the key
// rules `ip` and `uuid` mean `ranges`, `domain` and labels mean `static`, and all else `bloom`.
// Options that do not go with the kind are refused.
BITSIEVE_API Shape choose_shape(const ShapeOptions& shape, const BuildOptions& options);

}  // namespace bitsieve
