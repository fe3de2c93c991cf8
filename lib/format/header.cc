#include "format/header.h"

#include <algorithm>
#include <array>

#include "base/message.h"
#include "hash/checksum.h"

namespace bitsieve {
namespace {

namespace at {
constexpr size_t kVersion = 8;
constexpr size_t kFlags = 12;
constexpr size_t kKind = 16;
constexpr size_t kRule = 17;
constexpr size_t kHash = 18;
constexpr size_t kFunnel = 20;
constexpr size_t kAccuracy = 21;
constexpr size_t kShard = 22;
constexpr size_t kSeed = 24;
constexpr size_t kFpr = 32;
constexpr size_t kLastRankOrBuiltFpr = 40;
constexpr size_t kExceptionCount = 56;
constexpr size_t kExceptions = 64;
constexpr size_t kAttachment = 88;
constexpr size_t kLists = 112;
constexpr size_t kSides = 114;
constexpr size_t kChecksum = kFixedChecksumAt;
constexpr size_t kSpare = kVoucherAt;
constexpr size_t kDirectory = 1024;
}  // namespace at

namespace row {
constexpr size_t kOffset = 0;
constexpr size_t kCells = 8;
constexpr size_t kCapacityOrFirstPage = 16;
constexpr size_t kLimit = 24;
constexpr size_t kFpr = 32;
constexpr size_t kProbesAndSalt = 40;
constexpr size_t kChecksum = 44;
constexpr size_t kBytes = 48;
}  // namespace row

static_assert(row_end_at(1) == at::kDirectory + 2 * row::kBytes - 8);

constexpr u32 kSaltedFlag = 1;
constexpr u32 kPackedFlag = 2;
constexpr u32 kAnnotatedFlag = 4;

// No file is this large, and sums of a few such numbers cannot overflow.
constexpr u64 kMaxOffset = u64{1} << 60;

void encode_blob(const Blob& blob, u8* to) {
  store(to, blob.offset);
  store(to + 8, blob.size);
  store(to + 16, blob.checksum);
}

Blob decode_blob(const u8* from) {
  const Blob blob{load<u64>(from), load<u64>(from + 8), load<u64>(from + 16)};
  if (blob.offset > kMaxOffset || blob.size > kMaxOffset) {
    fail(ErrorCode::damaged, "the header has an impossible offset");
  }
  return blob;
}

u32 row_checksum(unsigned index, const u8* bytes) {
  return static_cast<u32>(checksum(bytes, row::kChecksum)) + index;
}

void encode_row(unsigned index, const SegmentEntry& entry, u8* bytes) {
  store(bytes + row::kOffset, entry.offset);
  store(bytes + row::kCells, entry.cells);
  store(bytes + row::kCapacityOrFirstPage, entry.capacity | entry.first_page);
  store(bytes + row::kLimit, entry.limit);
  store(bytes + row::kFpr, entry.fpr);
  store(bytes + row::kProbesAndSalt, u32{entry.k | entry.salt << 8});
  store(bytes + row::kChecksum, row_checksum(index, bytes));
}

bool is_rate(double value) {
  return value >= 0 && value <= 1;
}

template <class Enum>
void require_known(Enum value, const char* what) {
  if (!to_string(value).empty()) return;
  fail(ErrorCode::unsupported, "unknown {} {}; the file needs a newer release of Bitsieve", what,
       static_cast<unsigned>(value));
}

// The stretches of the header that hold nothing when it lists this many segments.
std::array<std::pair<size_t, size_t>, 3> spare_ranges(unsigned segments) {
  return {{{at::kSpare, static_cast<size_t>(Word::first_key_count)},
           {static_cast<size_t>(key_count_word(segments)), at::kDirectory},
           {at::kDirectory + segments * row::kBytes, kHeaderBytes}}};
}

}  // namespace

void encode_header(const Header& header, u8* page) {
  std::copy(kMagic.begin(), kMagic.end(), page);
  store(page + at::kVersion, kFormatVersion);
  store(page + at::kFlags, (header.salted ? kSaltedFlag : 0) | (header.packed ? kPackedFlag : 0) |
                               (header.annotated ? kAnnotatedFlag : 0));
  store(page + at::kKind, header.kind);
  store(page + at::kRule, header.scheme.rule);
  store(page + at::kHash, header.scheme.hash);
  store(page + at::kFunnel, header.scheme.funnel);
  store(page + at::kAccuracy, static_cast<u8>(header.accuracy));
  store(page + at::kShard, static_cast<u8>(header.shard));
  store(page + at::kSeed, header.scheme.seed);
  store(page + at::kFpr, header.fpr);
  if (!header.scheme.is_hashed()) {
    store(page + at::kLastRankOrBuiltFpr, header.last_rank);
  } else {
    store(page + at::kLastRankOrBuiltFpr, header.built_fpr);
  }
  store(page + at::kExceptionCount, header.exception_count);
  encode_blob(header.exceptions, page + at::kExceptions);
  encode_blob(header.attachment, page + at::kAttachment);
  store(page + at::kLists, header.lists);
  store(page + at::kSides, header.sides);
  store(page + at::kChecksum, checksum(page, at::kChecksum));
}

Header decode_header(const u8* page) {
  // The checksum comes first, so that damage is never taken for a newer release.
  if (load<u64>(page + at::kChecksum) != checksum(page, at::kChecksum)) {
    fail(ErrorCode::damaged, "the header fails its checksum");
  }
  if (const u32 version = load<u32>(page + at::kVersion); version != kFormatVersion) {
    fail(ErrorCode::unsupported, "format version {} needs a newer release of Bitsieve", version);
  }
  const u32 flags = load<u32>(page + at::kFlags);
  if ((flags & ~(kSaltedFlag | kPackedFlag | kAnnotatedFlag)) != 0) {
    fail(ErrorCode::unsupported, "unknown flags {}; the file needs a newer release of Bitsieve",
         flags);
  }
  const bool exact = load<Hash>(page + at::kHash) == Hash::none;
  const Header header{
      .kind = load<Kind>(page + at::kKind),
      .scheme = {load<KeyRule>(page + at::kRule), load<Hash>(page + at::kHash),
                 load<Funnel>(page + at::kFunnel), load<u64>(page + at::kSeed)},
      .accuracy = static_cast<Accuracy>(page[at::kAccuracy]),
      .shard = page[at::kShard] != 0,
      .salted = (flags & kSaltedFlag) != 0,
      .packed = (flags & kPackedFlag) != 0,
      .fpr = load<double>(page + at::kFpr),
      .built_fpr = exact ? 0 : load<double>(page + at::kLastRankOrBuiltFpr),
      .last_rank = exact ? load<u128>(page + at::kLastRankOrBuiltFpr) : 0,
      .exception_count = load<u64>(page + at::kExceptionCount),
      .exceptions = decode_blob(page + at::kExceptions),
      .attachment = decode_blob(page + at::kAttachment),
      .annotated = (flags & kAnnotatedFlag) != 0,
      .lists = load<u16>(page + at::kLists),
      .sides = page[at::kSides],
  };
  require_known(header.scheme.rule, "key rule");
  require_known(header.scheme.hash, "hash id");
  require_known(header.scheme.funnel, "funnel");
  require_known(header.accuracy, "count accuracy");
  return header;
}

void check_header(const Header& header, const u8* page) {
  const auto spare = [page](size_t from, size_t to) {
    return std::any_of(page + from, page + to, [](u8 byte) { return byte != 0; });
  };
  if (spare(at::kShard + 1, at::kSeed) ||
      spare(!header.annotated   ? at::kLists
            : header.lists == 0 ? at::kSides
                                : at::kSides + 1,
            at::kChecksum) ||
      header.sides >> kSides != 0) {
    fail(ErrorCode::damaged, "an unused part of the header is not zero");
  }
  if (!is_rate(header.fpr) || !is_rate(header.built_fpr))
    fail(ErrorCode::damaged, "the header has an impossible rate");
}

void encode_segment(unsigned index, const SegmentEntry& entry, u8* page) {
  encode_row(index, entry, page + at::kDirectory + index * row::kBytes);
}

u64 row_end(unsigned index, const SegmentEntry& entry) {
  std::array<u8, row::kBytes> bytes{};
  encode_row(index, entry, bytes.data());
  return load<u64>(&bytes[row::kBytes - 8]);
}

SegmentEntry decode_segment(const KeyScheme& scheme, unsigned cell_bits, unsigned index,
                            const u8* page) {
  const u8* bytes = page + at::kDirectory + index * row::kBytes;
  if (load<u32>(bytes + row::kChecksum) != row_checksum(index, bytes)) {
    fail(ErrorCode::damaged, "the directory entry of segment {} fails its checksum", index);
  }
  SegmentEntry entry{.offset = load<u64>(bytes + row::kOffset),
                     .cells = load<u64>(bytes + row::kCells),
                     .limit = load<u64>(bytes + row::kLimit),
                     .fpr = load<double>(bytes + row::kFpr),
                     .k = bytes[row::kProbesAndSalt],
                     .salt = load<u32>(bytes + row::kProbesAndSalt) >> 8,
                     .cell_bits = cell_bits};
  (scheme.is_hashed() ? entry.capacity : entry.first_page) =
      load<u64>(bytes + row::kCapacityOrFirstPage);
  if (entry.offset % kPageBytes != 0 || entry.offset > kMaxOffset || entry.cells == 0 ||
      entry.pages() > kMaxPages || entry.first_page > kMaxOffset ||
      entry.capacity > kMaxWordValue || entry.limit > kMaxWordValue || !is_rate(entry.fpr)) {
    fail(ErrorCode::damaged, "the directory entry of segment {} is impossible", index);
  }
  return entry;
}

void clear_unlisted(unsigned segments, u8* page) {
  for (const auto& [from, to] : spare_ranges(segments))
    std::fill(page + std::max<size_t>(from, kVoucherAt + 8), page + to, 0);
}

bool spare_bytes_are_zero(const Header& header, unsigned segments, const u8* page) {
  std::array<u8, kHeaderBytes> rest;
  std::memcpy(rest.data(), page, rest.size());
  for (unsigned side = 0; side < kSides; ++side) {
    if (header.has_side(side))
      std::fill_n(&rest[at::kDirectory + row_of(side) * row::kBytes], row::kBytes, 0);
  }
  return std::ranges::all_of(spare_ranges(segments), [&](const auto& range) {
    return std::all_of(rest.data() + range.first, rest.data() + range.second,
                       [](u8 byte) { return byte == 0; });
  });
}

}  // namespace bitsieve
