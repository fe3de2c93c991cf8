#include "store/store.h"

#include <algorithm>

#include "kinds/bitmap.h"

namespace bitsieve {
namespace {

// Like std::call_once, which on some platforms hangs after its function has thrown.
template <class T, class Make>
const T& once(std::optional<T>& value, std::atomic<bool>& made, std::mutex& mutex, Make make) {
  if (!made.load(std::memory_order_acquire)) {
    const std::lock_guard lock(mutex);
    if (!value) value = make();
    made = true;
  }
  return *value;
}

}  // namespace

Store::Store(File opened, Resources resources, bool writable)
    : HeaderPage(std::move(opened), writable),
      resources_(std::move(resources)),
      sparse_(file().mostly_holes()) {
  if (resources_.memory != 0 || !resources_.temp_dir.empty()) budget();
  word(Word::epoch);
  if (entries().empty() && !is_exact(kind())) damaged("it lists no segment");
  if (end() > file().size()) damaged("it is cut short");
  if (header().exceptions.size > kMaxExceptionBytes) damaged("its list of exceptions is too long");
}

void Store::check_place(unsigned index, const SegmentEntry& entry, u64 file_bytes) const {
  const u64 stop = entry.offset + entry.bytes(kind());
  const auto overlaps = [&](const Blob& blob) {
    return blob.size != 0 && blob.offset < stop && entry.offset < blob.offset + blob.size;
  };
  const SegmentEntry* before = index == 0 ? nullptr : &entries_[index - 1];
  const bool grows = kind() == Kind::bloom || kind() == Kind::bitmap || kind() == Kind::tally;
  bool possible =
      traits(kind()).accepts(design(), entry) && (index == 0 || grows) &&
      (entry.salt == 0 || (header().salted && takes_salt(design()))) &&
      entry.offset >= (before != nullptr ? before->offset + before->bytes(kind()) : kHeaderBytes) &&
      !overlaps(header().exceptions) && !overlaps(header().attachment);
  if (possible && is_exact(kind()) && index != 0) {
    // Each extends the range at one of its ends, so together they cover it once.
    u64 low = kMaxU64;
    u64 high = 0;
    for (const SegmentEntry& other : std::span(entries_).first(index)) {
      low = std::min(low, other.first_page);
      high = std::max(high, other.first_page + other.pages(kind()));
    }
    possible = entry.first_page == high || entry.first_page + entry.pages(kind()) == low;
  }
  if (!possible) damaged("the directory entry of segment ", index, " is impossible");
  if (stop > file_bytes) damaged("it is cut short: it has ", file_bytes, " of ", stop, " bytes");
}

std::span<const SegmentEntry> Store::entries() const {
  if (lists_exactly(listed_) || !file().is_open()) return {entries_.data(), listed_};
  const std::lock_guard lock(mutex_);
  if (!is_intact()) overwritten();
  const u64 listed = word(Word::segments);
  if (listed > kMaxSegments || listed < listed_) damaged("it lists ", listed, " segments");
  const u64 file_bytes = file().size();
  for (unsigned index = listed_; index < listed; listed_ = ++index) {
    entries_[index] = decoding([&] { return decode_segment(kind(), index, bytes()); });
    check_place(index, entries_[index], file_bytes);
  }
  return {entries_.data(), listed_};
}

unsigned Store::map_new_segments() const {
  if (!file().is_open()) return mapped_;
  const size_t listed = entries().size();
  const std::lock_guard lock(mutex_);
  for (unsigned index = mapped_; index < listed; ++index) {
    const SegmentEntry& entry = entries_[index];
    // Huge pages would fill memory with the zeros of holes.
    segments_[index] = std::make_unique<Segment>(*this, index, entry, [this, &entry] {
      return entry.bytes(kind()) > kHugePageBytes && !sparse_ && fits_in_memory();
    });
    views_[index] = segments_[index].get();
    mapped_ = index + 1;
  }
  return mapped_;
}

u64 Store::end() const {
  u64 stop = kHeaderBytes;
  for (const Blob& blob : {header().exceptions, header().attachment}) {
    if (blob.size != 0) stop = std::max(stop, round_up(blob.offset + blob.size, kPageBytes));
  }
  for (const SegmentEntry& entry : entries())
    stop = std::max(stop, entry.offset + entry.bytes(kind()));
  return stop;
}

std::optional<Interval> Store::span() const {
  std::optional<Interval> all;
  for (const SegmentEntry& entry : entries()) all = hull(all, values_of(kind(), entry));
  return all;
}

std::string Store::read_blob(const Blob& blob, const char* what) const {
  if (blob.size == 0) return {};
  if (blob.offset < kHeaderBytes || blob.size > kMaxAttachmentBytes)
    damaged("its ", what, " is misplaced");
  std::string content(blob.size, '\0');
  file().read_exactly(blob.offset, content.data(), content.size());
  if (checksum(content.data(), content.size()) != blob.checksum)
    damaged("its ", what, " fails its checksum");
  return content;
}

ExceptionList Store::read_exceptions() const {
  std::string blob = read_blob(header().exceptions, "list of exceptions");
  return decoding([&] { return ExceptionList(std::move(blob), header().exception_count); });
}

const Exceptions& Store::exceptions() const {
  return once(exceptions_, has_exceptions_, mutex_, [&] { return Exceptions(read_exceptions()); });
}

u32 Store::origin() const {
  // The first writer notes it, before anything that goes into it changes.
  for (;;) {
    const u64 notes = word(Word::notes);
    if ((notes & kNoteChanged) != 0) return notes >> kNoteOriginShift;
    u64 digest = 0;
    if (const std::span<const SegmentEntry> all = entries(); !all.empty()) {
      std::array<u64, kPageWords> table{};
      file().read_exactly(all[0].offset, table.data(), sizeof table);
      digest = checksum(table.data(), sizeof table) ^ row_end(kind(), 0, all[0]) ^
               word(key_count_word(0));
    }
    if (word(Word::notes) == notes) return mix(digest) >> 32;
  }
}

const Budget& Store::budget() const {
  return once(budget_, has_budget_, mutex_, [&] { return Budget(resources_, name()); });
}

bool Store::fits_in_memory() const {
  return end() <= kMinMemory / 2 || end() <= budget().map_room;
}

void Store::with_pages(unsigned segment, u64 first, u64 count, bool in_order,
                       const std::function<void(const SegmentPages&)>& use) const {
  if (mapped_ <= segment && address_space_is_limited()) {
    return use(PageWindow(*this, segment, entries()[segment], first, count,
                          in_order && !sparse_ ? Advice::in_order : Advice::scattered));
  }
  const Segment& whole = *segments()[segment];
  if (!in_order) whole.mapping().will_read(8 * first, 8 * count);
  use(whole);
  // Pages that the call has left alone may be mapped for lookups.
  if (in_order) whole.release(first, count);
  if (!in_order && first != 0) whole.mapping().release(0, 8 * first);
}

void Store::freeze() {
  segments();
  close_file();
}

Scan::Scan(const Store& store, bool alone) {
  if (!store.is_sparse()) segments_ = store.segments();
  for (const Segment* segment : segments_)
    segment->begin_scan(alone ? Advice::in_order : Advice::huge);
}

Scan::~Scan() {
  for (const Segment* segment : segments_) segment->end_scan();
}

void Store::test(const Digests& keys, bool* hits) const {
  const std::span<const Segment* const> all = segments();
  if (all.empty()) {
    if (!is_intact()) overwritten();
    return static_cast<void>(std::fill_n(hits, keys.size, false));
  }
  all.front()->test(keys, hits);
  std::array<bool, kBatchKeys> more;
  for (const Segment* segment : all.subspan(1)) {
    segment->test(keys, more.data());
    for (size_t i = 0, size = keys.size; i < size; ++i) hits[i] |= more[i];
  }
}

void Store::apply_exceptions(const KeyView& keys, bool* hits) const {
  if (header().exception_count == 0) return;
  const Exceptions& list = exceptions();
  for (size_t i = 0; i < keys.size; ++i) hits[i] = hits[i] && !list.contains(keys, i);
}

}  // namespace bitsieve
