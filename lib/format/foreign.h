// The headers of other systems' filter files, as far as it takes to recognise and read them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

inline constexpr size_t kForeignSampleBytes = 64;

struct GuavaHeader {
  static constexpr size_t kBytes = 6;
  unsigned strategy = 0;
  unsigned k = 0;
  u64 words = 0;
};

struct DcsoHeader {
  static constexpr size_t kBytes = 48;
  u64 capacity = 0;
  double fpr = 0;
  u64 k = 0;
  u64 m = 0;
  u64 count = 0;
};

struct ParquetHeader {
  size_t header_bytes = 0;
  u64 filter_bytes = 0;
};

// Each takes the start of a file, and gives nothing unless it is a possible header.
std::optional<GuavaHeader> decode_guava(std::string_view start);
std::optional<DcsoHeader> decode_dcso(std::string_view start);
std::optional<ParquetHeader> decode_parquet(std::string_view start);

std::string encode_guava(const GuavaHeader& header);
std::string encode_dcso(const DcsoHeader& header);
std::string encode_parquet(u64 filter_bytes);

inline constexpr u32 kRoaringCookie = 12346;
inline constexpr u16 kRoaringRunsCookie = 12347;

// The options of `import` that most likely read this file; empty if none would.
std::string guess_foreign_format(std::string_view start, char last_byte, u64 size);

}  // namespace bitsieve
