#include "interop/foreign_file.h"

#include <cmath>
#include <numbers>

#include "input/stream.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

constexpr u64 kBufferBytes = 64 * kKiB;

void swap_words(u8* bytes, u64 size) {
  for (u64 at = 0; at < size; at += 8) store(bytes + at, __builtin_bswap64(load<u64>(bytes + at)));
}

}  // namespace

ForeignFile::ForeignFile(const fs::path& path, const char* format, bool may_be_packed,
                         const Budget& budget)
    : format_(format) {
  FileStream stream(path, [] {});
  name_ = stream.file()->name();
  const bool from_start = stream.position() == 0;
  Lookahead raw(stream);
  const std::unique_ptr<Stream> archive = may_be_packed ? open_archive(raw, name_) : nullptr;
  if (!archive && from_start && stream.size() != 0) {
    file_ = stream.file();
    size_ = stream.size();
    return;
  }
  file_ = std::make_shared<File>(File::temporary(budget.temp_dir));
  WriteBehind behind(*file_, budget.cache_room, false);
  std::string piece(4 * kBufferBytes, '\0');
  Stream& source = archive ? *archive : raw;
  while (const size_t got = source.read(piece.data(), piece.size())) {
    file_->write_at(size_, piece.data(), got);
    behind.advance(size_ += got, got);
  }
  file_->sync();  // A write that fails later would read back as zeros.
}

void ForeignFile::read(void* to, u64 size) {
  if (size > left()) malformed("it is cut short");
  if (size >= kBufferBytes) {
    file_->read_exactly(position_, to, size);
  } else if (size != 0) {
    if (position_ < buffer_start_ || position_ + size > buffer_start_ + buffer_.size()) {
      buffer_.resize(std::min(kBufferBytes, left()));
      buffer_start_ = position_;
      file_->read_exactly(position_, buffer_.data(), buffer_.size());
    }
    std::memcpy(to, buffer_.data() + (position_ - buffer_start_), size);
  }
  position_ += size;
}

std::string ForeignFile::read(u64 size) {
  if (size > left()) malformed("it is cut short");
  std::string bytes(size, '\0');
  read(bytes.data(), size);
  return bytes;
}

std::string ForeignFile::peek(u64 most) {
  std::string bytes = read(std::min(most, left()));
  position_ -= bytes.size();
  return bytes;
}

void import_bits(ForeignFile& source, const BitArray& array, std::optional<Funnel> funnel,
                 Output& output) {
  const KindOps& kind = classic_kind();
  KeyScheme scheme{KeyRule::bytes, array.hash, funnel.value_or(Funnel::bytes)};
  if (scheme.has_integer_funnel()) scheme.rule = KeyRule::integer;
  kind.require_scheme(scheme);
  const SegmentEntry planned{.cells = array.m, .k = array.k};
  if (array.bytes > source.left()) source.malformed("it is cut short");
  if (!kind.accepts(scheme, {}, planned) || planned.pages() > kMaxPages) {
    source.malformed("no such filter has {} bits and {} probes", array.m, array.k);
  }
  output.contents.header = {.kind = kind.id, .scheme = scheme, .accuracy = Accuracy::estimate};
  SegmentWriter writer = output.begin_segment(planned);
  writer.write_windows(1, "importing", [&](Window& window) {
    window.mark_all();
    u8* const bytes = window.page(window.first());
    const u64 size = std::min(window.end() * kPageBytes, array.bytes) - window.first() * kPageBytes;
    source.read(bytes, size);
    if (array.big_endian_words) swap_words(bytes, size);
  });
  const u64 keys = std::llround(estimate_keys(planned, writer.census().occupied));
  output.end_segment(writer, keys);
  SegmentEntry& entry = output.contents.segments.back();
  entry.limit = entry.capacity =
      std::max<u64>(keys, std::llround(static_cast<double>(array.m) * std::numbers::ln2 / array.k));
  output.contents.header.fpr = entry.fpr =
      kind.rate(scheme, entry, static_cast<double>(entry.capacity));
}

void export_bits(const Store& store, u64 bytes, bool big_endian_words, const Sink& out) {
  const Segment& segment = *store.segments().front();
  Window window;
  for (u64 first = 0; first < segment.pages(); first += kWindowPages) {
    window.open(first, std::min(kWindowPages, segment.pages() - first));
    segment.scan(first, window.end() - first, [&](u64 number, const u8* page) {
      std::memcpy(window.page(number), page, kPageBytes);
      if (big_endian_words) swap_words(window.page(number), kPageBytes);
    });
    const u64 size = std::min(kHugePageBytes, bytes - first * kPageBytes);
    out({reinterpret_cast<const char*>(window.page(first)), size});
    store.budget().report("exporting", first * kPageBytes + size, bytes);
  }
}

const Segment& exportable(const Store& store, const char* format,
                          std::initializer_list<Hash> hashes) {
  const KeyScheme& scheme = store.scheme();
  std::string why;
  if (std::ranges::find(hashes, scheme.hash) == hashes.end()) {
    why = phrase("it is a {} file with the hash {}", store.kind().name, to_string(scheme.hash));
  } else if (scheme.rule != KeyRule::bytes && scheme.rule != KeyRule::integer) {
    why = phrase("{} would not apply its key rule, {}", format, to_string(scheme.rule));
  } else if (store.header().exception_count != 0) {
    why = phrase("{} has no place for its exceptions", format);
  } else {
    return *store.segments().front();
  }
  fail(ErrorCode::refused, store.name(),
       "cannot be exported to {}: {}; this one can: bitsieve build --kind classic --hash {} -o "
       "FILE KEYS",
       format, why, to_string(*hashes.begin()));
}

Funnel required_funnel(std::optional<Funnel> funnel, const char* format) {
  if (funnel) return *funnel;
  fail(ErrorCode::invalid_argument,
       "a {} file does not say what its keys were, and a wrong guess loses them all; give <funnel> "
       "as utf8, utf16, bytes, int or long",
       format);
}

}  // namespace bitsieve
