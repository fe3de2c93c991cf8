// The files of DCSO bloom, fleur and flor. The data that may follow their bits is kept as the
// attachment.
#include <cmath>
#include <numbers>

#include "format/foreign.h"
#include "interop/foreign_file.h"

namespace bitsieve {
namespace {

void read_dcso(ForeignFile& source, std::optional<Funnel> funnel, Output& output) {
  const auto header = decode_dcso(source.read(DcsoHeader::kBytes));
  if (!header) source.malformed("its version, rate, probes or size is impossible");
  import_bits(
      source,
      {Hash::dcso, header->m, static_cast<unsigned>(header->k), 8 * ceil_div(header->m, 64)},
      funnel, output);
  if (source.left() > kMaxAttachmentBytes) {
    source.malformed("the data after its bits is over the limit of {}",
                     size_text(kMaxAttachmentBytes));
  }
  Contents& contents = output.contents;
  contents.attachment = source.read(source.left());
  SegmentEntry& entry = contents.segments.back();
  entry.capacity = header->capacity;
  contents.header.fpr = entry.fpr = header->fpr;
  // The count can be stale, so the room that is left goes by the fill.
  const u64 filled = std::exchange(contents.key_counts.back(), header->count);
  entry.limit = header->count + entry.capacity - std::min(entry.capacity, filled);
}

// Its readers work out m and k from the capacity and the rate, and refuse a file that has others.
// So where ours are not the textbook's, it gets the nearest capacity and rate that give them.
DcsoHeader with_textbook_sizes(const DcsoHeader& ours) {
  DcsoHeader header = ours;
  using std::numbers::ln2;
  const auto m = static_cast<double>(header.m);
  const auto k = static_cast<double>(header.k);
  const auto probes = [&] { return std::ceil(ln2 * m / static_cast<double>(header.capacity)); };
  const auto bits = [&] {
    return -std::ceil(static_cast<double>(header.capacity) * std::log(header.fpr) / (ln2 * ln2));
  };
  if (probes() > k) header.capacity = static_cast<u64>(std::ceil(ln2 * m / k));
  if (probes() < k) header.capacity = static_cast<u64>(std::ceil(ln2 * m / (k - 1))) - 1;
  if (bits() != m)
    header.fpr = std::exp(-(m + 0.5) * ln2 * ln2 / static_cast<double>(header.capacity));
  if (header.capacity != ours.capacity) header.count = std::min(header.count, header.capacity);
  // For a few bits and a k that was chosen freely, there may be none.
  return probes() == k && bits() == m ? header : ours;
}

void write_dcso(const Store& store, const Sink& out) {
  const Segment& segment = exportable(store, "dcso", {Hash::dcso});
  const SegmentEntry& entry = segment.entry();
  out(encode_dcso(
      with_textbook_sizes({entry.capacity, entry.fpr, entry.k, entry.cells, segment.keys()})));
  export_bits(store, 8 * ceil_div(entry.cells, 64), false, out);
  out(store.read_attachment());
}

bool is_dcso(ForeignFile& file) {
  const auto header = decode_dcso(file.read(DcsoHeader::kBytes));
  return header && file.left() >= 8 * ceil_div(header->m, 64);
}

}  // namespace

constexpr Foreign kDcso = {"dcso", read_dcso, write_dcso, is_dcso};

}  // namespace bitsieve
