#include "store/segment_writer.h"

#include <algorithm>

#include "base/pipeline.h"

namespace bitsieve {
namespace {

// A writer later changes single entries, and each change writes back the whole piece of page cache
// that the entry was first written in.
constexpr size_t kTableEntriesAtOnce = 8 * kPageWords;

}  // namespace

void Window::open(u64 first, u64 count) {
  for (size_t i = 0; i < touched_.size(); ++i) {
    if (touched_[i] != 0) std::memset(buffer_.data() + i * kPageBytes, 0, kPageBytes);
  }
  if (count * kPageBytes > buffer_.size()) buffer_ = Buffer(count * kPageBytes, Buffer::Use::dense);
  first_ = first;
  touched_.assign(count, 0);
  sums_.assign(count, 0);
  entries_.resize(count);
  censuses_.resize(count);
}

void Window::seal(unsigned cell_bits, u64 from, u64 to) {
  for (u64 number = from; number < to; ++number) {
    const u8* const data = pages().at(number * kPageBytes);
    const Census census =
        is_marked(number) && sum(number) == 0 ? take_census(cell_bits, data) : Census{sum(number)};
    const PageEntry entry =
        census.sum != 0 ? PageEntry::sealed(number, census.sum, data) : PageEntry::empty(number);
    censuses_[number - first_] = census;
    entries_[number - first_] = entry.stored();
  }
}

SegmentWriter::SegmentWriter(const File& file, const SegmentEntry& entry, const Budget& budget)
    : file_(file), budget_(budget), entry_(entry), behind_(file, budget.cache_room, true) {}

void SegmentWriter::append(const Window& window, u64 from, u64 to) {
  if (from >= to) return;
  skip_to(from);
  const u64 pages_offset = entry_.offset + entry_.table_bytes();
  u64 run = from;
  for (u64 number = from; number <= to; ++number) {
    const size_t i = number - window.first_;
    if (number == to || window.censuses_[i].sum == 0) {
      put_pages(pages_offset + run * kPageBytes, window.pages().at(run * kPageBytes),
                (number - run) * kPageBytes);
      run = number + 1;
    }
    if (number == to) break;
    put_entry(window.entries_[i]);
    census_ += window.censuses_[i];
    sums_.add(window.censuses_[i].sum);
  }
}

void SegmentWriter::append_whole(Window& window) {
  window.seal(entry_.cell_bits, window.first(), window.end());
  append(window, window.first(), window.end());
}

void SegmentWriter::write_windows(unsigned threads, std::string_view phase,
                                  const std::function<void(Window&)>& fill) {
  std::vector<Window> windows(slots_for(threads));
  // Windows end where the file's huge pages do, so that each is written without a copy.
  const u64 lead = (entry_.offset + entry_.table_bytes()) / kPageBytes % kWindowPages;
  const auto work = [&](const Job& job) {
    const u64 first = std::max(job.number * kWindowPages, lead) - lead;
    const u64 end = std::min((job.number + 1) * kWindowPages - lead, pages());
    windows[job.slot].open(first, end - first);
    fill(windows[job.slot]);
    windows[job.slot].seal(entry_.cell_bits, first, end);
  };
  run_jobs(threads, ceil_div(pages() + lead, kWindowPages), work, [&](const Job& job) {
    const Window& window = windows[job.slot];
    append(window, window.first(), window.end());
    budget_.report(phase, window.end() * kPageBytes, pages() * kPageBytes);
  });
  finish();
}

void SegmentWriter::finish() {
  skip_to(pages());
  flush_pages();
  flush_table();
}

void SegmentWriter::skip_to(u64 number) {
  while (next_ < number) put_entry(PageEntry::empty(next_).stored());
}

void SegmentWriter::put_entry(u64 stored) {
  table_.push_back(stored);
  if (++next_ % kTableEntriesAtOnce == 0) flush_table();
}

void SegmentWriter::flush_table() {
  file_.write_at(entry_.offset + 8 * (next_ - table_.size()), table_.data(), 8 * table_.size());
  table_.clear();
}

// The page cache keeps a write as one huge page, which readers can map as one, only if the write
// covers that huge page whole.
void SegmentWriter::put_pages(u64 offset, const u8* data, u64 size) {
  while (size != 0) {
    const u64 piece = std::min(size, kHugePageBytes - offset % kHugePageBytes);
    if (offset != staged_offset_ + staged_size_) flush_pages();
    if (piece == kHugePageBytes) {
      write(offset, data, piece);
    } else {
      staged_.reserve(std::min(kHugePageBytes, pages() * kPageBytes), Buffer::Use::dense);
      if (staged_size_ == 0) staged_offset_ = offset;
      std::memcpy(staged_.data() + std::exchange(staged_size_, staged_size_ + piece), data, piece);
      if ((offset + piece) % kHugePageBytes == 0) flush_pages();
    }
    offset += piece;
    data += piece;
    size -= piece;
  }
}

void SegmentWriter::flush_pages() {
  if (staged_size_ != 0) write(staged_offset_, staged_.data(), std::exchange(staged_size_, 0));
}

void SegmentWriter::write(u64 offset, const u8* data, u64 size) {
  file_.write_at(offset, data, size);
  behind_.advance(offset + size, size);
}

}  // namespace bitsieve
