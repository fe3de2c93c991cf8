// The files of DCSO bloom, fleur and flor. The data that may follow their bits is kept as the
// attachment.
#include "format/foreign.h"
#include "interop/foreign_file.h"

namespace bitsieve {
namespace {

void read_dcso(ForeignFile& source, std::optional<Funnel> funnel, Output& output,
               const Budget& budget) {
  const auto header = decode_dcso(source.read(DcsoHeader::kBytes));
  if (!header) source.malformed("its version, rate, probes or size is impossible");
  import_bits(
      source,
      {Hash::dcso, header->m, static_cast<unsigned>(header->k), 8 * ceil_div(header->m, 64)},
      funnel, output, budget);
  if (source.left() > kMaxAttachmentBytes) {
    source.malformed("the data after its bits is over the limit of ",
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

void write_dcso(const Store& store, const Sink& out) {
  const Segment& segment = exportable(store, "dcso", {Hash::dcso});
  const SegmentEntry& entry = segment.entry();
  out(encode_dcso({entry.capacity, entry.fpr, entry.k, entry.cells, segment.keys()}));
  export_bits(store, 8 * ceil_div(entry.cells, 64), false, out);
  out(store.read_blob(store.header().attachment, "attachment"));
}

}  // namespace

constexpr Foreign kDcso = {"dcso", read_dcso, write_dcso};

}  // namespace bitsieve
