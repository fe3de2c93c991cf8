// The first page of a file. format.md is its specification. Nothing here does I/O.
#pragma once

#include <bitsieve/info.h>
#include <bitsieve/types.h>

#include <optional>
#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

// A transfer that treats the file as text changes one of these bytes.
inline constexpr std::string_view kMagic = "\211BSF\r\n\032\n";
inline constexpr u32 kFormatVersion = 1;
inline constexpr u64 kHeaderBytes = kPageBytes;
inline constexpr unsigned kMaxSegments = 64;
inline constexpr u64 kMaxAttachmentBytes = 16 * kMiB;
inline constexpr u32 kMaxSalt = 0xffffff;

// How a key becomes the hash, or the value, that a file stores.
struct KeyScheme {
  KeyRule rule = KeyRule::text;
  Hash hash = Hash::xxh3;
  Funnel funnel = Funnel::bytes;
  u64 seed = 0;

  // Otherwise the file holds the keys' values themselves.
  bool is_hashed() const { return hash != Hash::none; }
  bool has_integer_funnel() const { return funnel == Funnel::int32 || funnel == Funnel::int64; }

  friend bool operator==(const KeyScheme&, const KeyScheme&) = default;
};

// A stretch of the file with a checksum of its own.
struct Blob {
  u64 offset = 0;
  u64 size = 0;
  u64 checksum = 0;
};

// What a labelled file keeps beside its segment, in pages that are checked as a segment's are.
enum class Side : u8 {
  sets,     // The sets of several lists.
  numbers,  // Which set each key has, for a kind that does not keep that with the key.
};
inline constexpr unsigned kSides = 2;

// They take the last rows of the directory.
constexpr unsigned row_of(unsigned side) {
  return kMaxSegments - 1 - side;
}

// The part of the header that never changes.
struct Header {
  Kind kind = kDefaultKind;
  KeyScheme scheme;
  Accuracy accuracy = Accuracy::exact;
  bool shard = false;   // Built to a plan, so a union must OR it.
  bool salted = false;  // Some segment has a salt.
  bool packed = false;  // A `ranges` file is in its second encoding.
  double fpr = 0;
  double built_fpr = 0;  // Of filters side by side: the largest target that any was built with.
  u128 last_rank = 0;    // Of a `ranges` file: its number of members, less one.
  u64 exception_count = 0;
  Blob exceptions = {};
  Blob attachment = {};    // Annotations, or what an imported file held besides its bits.
  bool annotated = false;  // The attachment holds annotations, whatever the kind and the hash.
  u16 lists = 0;           // Of a labelled file.
  u8 sides = 0;            // A bit for each that it has.

  bool has_side(unsigned side) const { return (sides >> side & 1) != 0; }
  // Unless it is annotated.
  bool attachment_is_foreign() const { return !scheme.is_hashed() || scheme.hash == Hash::dcso; }
};

// A row of the directory. It never changes once it is listed.
struct SegmentEntry {
  u64 offset = 0;
  u64 cells = 0;
  u64 capacity = 0;    // Approximate kinds: the keys that it was sized for.
  u64 first_page = 0;  // Bitmap and tally: its first value over the cells in a page.
  u64 limit =
      0;  // The key count at which it takes no more; or a `ranges` segment's pages of members.
  double fpr = 0;  // Its share of the file's target.
  unsigned k = 0;
  u32 salt = 0;            // 0: none.
  unsigned cell_bits = 1;  // Not stored: it follows from the kind.

  u64 cells_per_page() const { return kPageBits / cell_bits; }
  u64 pages() const { return ceil_div(cells, cells_per_page()); }
  u64 table_bytes() const { return round_up(8 * pages(), kPageBytes); }
  u64 bytes() const { return table_bytes() + pages() * kPageBytes; }
};

// The header's changing parts are words that check themselves, so that one atomic store changes
// one of them and no crash can leave it half done. The values are their offsets.
enum class Word : u32 {
  epoch = 128,     // Odd while the file is open for writing.
  segments = 136,  // How many are listed.
  writers = 144,   // How many have opened the file and not closed it.
  notes = 152,
  full_cells = 160,      // Counters or tallies at their top value.
  occupied_cells = 168,  // Counters that are not zero.
  first_key_count = 512,
};

inline constexpr u64 kNoteChanged = 1;      // A writer has changed the file.
inline constexpr u64 kNoteInterrupted = 2;  // A change of counts stopped half way.
inline constexpr u64 kNoteRecount = 4;      // A writer died, and the counts have not been redone.
inline constexpr u64 kNoteSealedUnchecked = 8;    // Recovery sealed pages that it could not check.
inline constexpr unsigned kNoteOriginShift = 16;  // Above: a digest of the file as it was made.
inline constexpr u64 kMaxWordValue = (u64{1} << 48) - 1;

// The offsets of plain u64s. The last two hold something only while the epoch is odd.
inline constexpr u32 kFixedChecksumAt = 120;
inline constexpr u32 kVoucherAt = 176;  // Says where the open marks are known to be complete.
inline constexpr u32 kFlagsAt = 192;    // Two bits for each writer, up to the key counts.

// The u64 that ends a row of the directory, and holds its checksum.
constexpr u32 row_end_at(unsigned segment) {
  return 1024 + 48 * segment + 40;
}

constexpr Word key_count_word(unsigned segment) {
  return static_cast<Word>(static_cast<u32>(Word::first_key_count) + 8 * segment);
}

constexpr u64 encode_word(Word word, u64 value) {
  const u64 check = (value ^ value >> 16 ^ value >> 32 ^ 0xb175 ^ static_cast<u32>(word)) & 0xffff;
  return value | check << 48;
}

constexpr std::optional<u64> decode_word(Word word, u64 stored) {
  const u64 value = stored & kMaxWordValue;
  return encode_word(word, value) == stored ? std::optional(value) : std::nullopt;
}

// `page` is the whole header. The decoders throw with a message that lacks the file's name.
void encode_header(const Header& header, u8* page);
Header decode_header(const u8* page);
// Due once the kind is known to be one of this release's: a later kind may use more of the header.
void check_header(const Header& header, const u8* page);
void encode_segment(unsigned index, const SegmentEntry& entry, u8* page);
SegmentEntry decode_segment(const KeyScheme& scheme, unsigned cell_bits, unsigned index,
                            const u8* page);
// The u64 at row_end_at() of a header that lists this entry.
u64 row_end(unsigned index, const SegmentEntry& entry);
// Zeroes the directory's rows and key counts from `segments` on, and the writers' flags.
void clear_unlisted(unsigned segments, u8* page);
// Whether every byte that a header with this many segments leaves unused is zero.
bool spare_bytes_are_zero(const Header& header, unsigned segments, const u8* page);

}  // namespace bitsieve
