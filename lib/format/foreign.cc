#include "format/foreign.h"

#include <algorithm>

namespace bitsieve {
namespace {

using namespace std::string_view_literals;

// Thrift's compact form of: the block algorithm, xxHash, no compression, and the struct's end.
constexpr std::string_view kParquetTail = "\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0\0"sv;
constexpr char kParquetSizeField = 0x15;

bool is_roaring(std::string_view start) {
  return start.size() >= 8 && (load<u32>(start.data()) == kRoaringCookie ||
                               load<u16>(start.data()) == kRoaringRunsCookie);
}

}  // namespace

std::optional<GuavaHeader> decode_guava(std::string_view start) {
  if (start.size() < GuavaHeader::kBytes) return std::nullopt;
  const GuavaHeader header{static_cast<u8>(start[0]), static_cast<u8>(start[1]),
                           __builtin_bswap32(load<u32>(start.data() + 2))};
  const bool possible =
      header.strategy <= 1 && header.k != 0 && header.words != 0 && header.words >> 31 == 0;
  return possible ? std::optional(header) : std::nullopt;
}

std::optional<DcsoHeader> decode_dcso(std::string_view start) {
  if (start.size() < DcsoHeader::kBytes || load<u64>(start.data()) != 1) return std::nullopt;
  const char* const at = start.data();
  const DcsoHeader header{load<u64>(at + 8), load<double>(at + 16), load<u64>(at + 24),
                          load<u64>(at + 32), load<u64>(at + 40)};
  const bool possible = header.fpr > 0 && header.fpr <= 1 && header.k != 0 && header.k <= 255 &&
                        header.m != 0 && (header.m | header.capacity | header.count) >> 46 == 0;
  return possible ? std::optional(header) : std::nullopt;
}

std::optional<ParquetHeader> decode_parquet(std::string_view start) {
  if (!start.starts_with(kParquetSizeField)) return std::nullopt;
  u64 zigzag = 0;
  size_t at = 1;
  for (bool more = true; more; ++at) {
    if (at == start.size() || at > 5) return std::nullopt;
    zigzag |= static_cast<u64>(start[at] & 0x7f) << (7 * (at - 1));
    more = (start[at] & 0x80) != 0;
  }
  if (zigzag == 0 || zigzag % 64 != 0 || zigzag >> 32 != 0 ||
      !start.substr(at).starts_with(kParquetTail)) {
    return std::nullopt;
  }
  return ParquetHeader{at + kParquetTail.size(), zigzag / 2};
}

std::string encode_guava(const GuavaHeader& header) {
  std::string bytes = {static_cast<char>(header.strategy), static_cast<char>(header.k), 0, 0, 0, 0};
  store(bytes.data() + 2, __builtin_bswap32(header.words));
  return bytes;
}

std::string encode_dcso(const DcsoHeader& header) {
  std::string bytes(DcsoHeader::kBytes, '\0');
  store(bytes.data(), u64{1});
  store(bytes.data() + 8, header.capacity);
  store(bytes.data() + 16, header.fpr);
  store(bytes.data() + 24, header.k);
  store(bytes.data() + 32, header.m);
  store(bytes.data() + 40, header.count);
  return bytes;
}

std::string encode_parquet(u64 filter_bytes) {
  std::string bytes(1, kParquetSizeField);
  for (u64 zigzag = 2 * filter_bytes; zigzag != 0; zigzag >>= 7) {
    bytes += static_cast<char>((zigzag & 0x7f) | (zigzag > 0x7f ? 0x80 : 0));
  }
  return bytes += kParquetTail;
}

std::string guess_foreign_format(std::string_view start, char last_byte, u64 size) {
  const auto guava = decode_guava(start);
  if (guava && size == GuavaHeader::kBytes + 8 * guava->words)
    return "bitsieve import --from guava --funnel utf8";
  if (decode_parquet(start)) return "bitsieve import --from parquet --funnel utf8";
  if (decode_dcso(start)) return "bitsieve import --from dcso";
  if (is_roaring(start)) return "bitsieve import --from roaring";
  if (start.size() > 12 && is_roaring(start.substr(12))) return "bitsieve import --from roaring64";
  // All that marks LevelDB's form is its last byte, k. Text often ends in a byte as small.
  const bool text_end =
      last_byte == '\n' || last_byte == '\r' || last_byte == '\t' || last_byte == 0x1a;
  const auto controls = std::ranges::count_if(start, [](char c) { return c > 0 && c < '\t'; });
  const bool likely_k =
      last_byte >= 1 && last_byte <= 30 && (!text_end || (controls != 0 && last_byte != '\n'));
  return size > 8 && likely_k ? "bitsieve import --from leveldb" : "";
}

}  // namespace bitsieve
