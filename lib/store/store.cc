#include "store/store.h"

#include <algorithm>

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

Store::Store(File opened, const FindKind& find, Resources resources, bool writable)
    : HeaderPage(std::move(opened), writable),
      kind_(find(header().kind)),
      resources_(std::move(resources)) {
  if (kind_ == nullptr)
    fail(ErrorCode::unsupported, name(),
         "unknown kind {}; the file needs a newer release of Bitsieve",
         static_cast<unsigned>(header().kind));
  decoding([&] { check_header(header(), bytes()); });
  if (!kind_->scheme_fault(scheme()).empty())
    damaged("its kind, hash and key rule do not go together");
  if (resources_.memory != 0 || !resources_.temp_dir.empty()) budget();
  word(Word::epoch);
  if (entries().empty() && scheme().is_hashed()) damaged("it lists no segment");
  if (is_labelled()) map_sides();
  if (!reaches(end())) damaged("it is cut short");
  if (header().exceptions.size > kMaxExceptionBytes) damaged("its list of exceptions is too long");
}

std::unique_ptr<Segment> Store::map(unsigned row, const SegmentEntry& entry,
                                    std::unique_ptr<Finder> finder) const {
  // Huge pages would fill memory with the zeros of holes.
  return std::make_unique<Segment>(
      *this, *kind_, row, entry, std::move(finder), [this, bytes = entry.bytes()] {
        return bytes > kHugePageBytes && !is_sparse() && fits_in_memory();
      });
}

void Store::map_sides() {
  if (entries().size() > 1) damaged("it has labels and several segments");
  for (unsigned side = 0; side < kSides; ++side) {
    if (!header().has_side(side)) continue;
    const SegmentEntry entry =
        decoding([&] { return decode_segment(scheme(), 1, row_of(side), bytes()); });
    if (entry.offset == 0 || entry.cells % kPageBits != 0 || entry.limit > entry.cells / 16)
      damaged("the directory entry of segment {} is impossible", row_of(side));
    if (!reaches(entry.offset + entry.bytes())) damaged("it is cut short");
    sides_[side] = map(row_of(side), entry, nullptr);
  }
  const Segment* const numbers = side(Side::numbers);
  if (!kind_->accepts_labels(header(), numbers != nullptr ? &numbers->entry() : nullptr))
    damaged("its kind cannot have such labels");
}

void Store::check_place(unsigned index, const SegmentEntry& entry) const {
  const u64 stop = entry.offset + entry.bytes();
  const auto overlaps = [&](const Blob& blob) {
    return blob.size != 0 && blob.offset < stop && entry.offset < blob.offset + blob.size;
  };
  const SegmentEntry* before = index == 0 ? nullptr : &entries_[index - 1];
  const bool possible =
      kind_->accepts(scheme(), std::span(entries_).first(index), entry) &&
      header().packed == (!scheme().is_hashed() && entry.k != 1) &&
      (entry.salt == 0 ||
       (header().salted && scheme().is_hashed() && !is_foreign(scheme().hash))) &&
      entry.offset >= (before != nullptr ? before->offset + before->bytes() : kHeaderBytes) &&
      !overlaps(header().exceptions) && !overlaps(header().attachment);
  if (!possible) damaged("the directory entry of segment {} is impossible", index);
  if (!reaches(stop)) damaged("it is cut short: it has {} of {} bytes", file().size(), stop);
}

std::span<const SegmentEntry> Store::entries() const {
  if (lists_exactly(listed_) || !file().is_open()) return {entries_.data(), listed_};
  const std::lock_guard lock(mutex_);
  if (!is_intact()) overwritten();
  const u64 listed = word(Word::segments);
  if (listed > kMaxSegments || listed < listed_) damaged("it lists {} segments", listed);

  for (unsigned index = listed_; index < listed; listed_ = ++index) {
    entries_[index] =
        decoding([&] { return decode_segment(scheme(), kind_->cell_bits, index, bytes()); });
    check_place(index, entries_[index]);
  }
  return {entries_.data(), listed_};
}

unsigned Store::map_new_segments() const {
  if (!file().is_open()) return mapped_;
  const size_t listed = entries().size();
  const std::lock_guard lock(mutex_);
  for (unsigned index = mapped_; index < listed; ++index) {
    segments_[index] = map(index, entries_[index], kind_->open(scheme(), entries_[index]));
    views_[index] = segments_[index].get();
    mapped_ = index + 1;
  }
  return mapped_;
}

std::vector<const Segment*> Store::sides() const {
  std::vector<const Segment*> all;
  for (const auto& side : sides_) {
    if (side) all.push_back(side.get());
  }
  return all;
}

u64 Store::end() const {
  u64 stop = kHeaderBytes;
  for (const Blob& blob : {header().exceptions, header().attachment}) {
    if (blob.size != 0) stop = std::max(stop, round_up(blob.offset + blob.size, kPageBytes));
  }
  for (const SegmentEntry& entry : entries()) stop = std::max(stop, entry.offset + entry.bytes());
  for (const Segment* side : sides())
    stop = std::max(stop, side->entry().offset + side->entry().bytes());
  return stop;
}

std::string Store::read_blob(const Blob& blob, const char* what) const {
  if (blob.size == 0) return {};
  if (blob.offset < kHeaderBytes || blob.size > kMaxAttachmentBytes)
    damaged("its {} is misplaced", what);
  std::string content(blob.size, '\0');
  file().read_exactly(blob.offset, content.data(), content.size());
  if (checksum(content.data(), content.size()) != blob.checksum)
    damaged("its {} fails its checksum", what);
  return content;
}

bool Store::holds_annotations(std::string_view attachment) const {
  return (header().annotated || !header().attachment_is_foreign()) &&
         attachment.starts_with(kAnnotationsMagic);
}

std::string Store::read_attachment() const {
  std::string content = read_blob(header().attachment, "attachment");
  return holds_annotations(content) ? std::string() : std::move(content);
}

const Annotations& Store::annotations() const {
  return once(annotations_, has_annotations_, mutex_, [&] {
    const bool may_have = header().annotated || !header().attachment_is_foreign();
    const std::string content = may_have ? read_blob(header().attachment, "attachment") : "";
    Annotations found = decoding(
        [&] { return holds_annotations(content) ? decode_annotations(content) : Annotations(); });
    if (found.labels.size() != header().lists) damaged("it lacks the names of its lists");
    return found;
  });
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
      digest = checksum(table.data(), sizeof table) ^ row_end(0, all[0]) ^ word(key_count_word(0));
    }
    if (word(Word::notes) == notes) return mix(digest) >> 32;
  }
}

bool Store::was_interrupted() const {
  // In this order, since whoever notes a death clears its traces afterwards.
  return kind_->facts.counts_repeats &&
         (died_while_counting() || (word(Word::notes) & kNoteInterrupted) != 0);
}

const Budget& Store::budget() const {
  return once(budget_, has_budget_, mutex_, [&] {
    Budget made(resources_, name());
    made.may_stop_anywhere = !writable();
    return made;
  });
}

bool Store::fits_in_memory() const {
  return end() <= kMinMemory / 2 || end() <= budget().map_room;
}

void Store::with_pages(unsigned segment, u64 first, u64 count, bool in_order,
                       const std::function<void(const SegmentPages&)>& use) const {
  if (mapped_ <= segment && address_space_is_limited()) {
    return use(PageWindow(*this, *kind_, segment, entries()[segment], first, count,
                          in_order && !is_sparse() ? Advice::in_order : Advice::scattered));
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

void Store::release() const {
  for (const Segment* segment : segments()) segment->release_all();
  for (const Segment* side : sides()) side->release_all();
}

Scan::Scan(const Store& store, bool alone) {
  if (!store.is_sparse()) segments_ = store.segments();
  for (const Segment* segment : segments_)
    segment->begin_scan(alone ? Advice::in_order : Advice::huge);
}

Scan::~Scan() {
  for (const Segment* segment : segments_) segment->end_scan();
}

void Store::test(const HashedKeys& keys, bool* hits) const {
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

}  // namespace bitsieve
