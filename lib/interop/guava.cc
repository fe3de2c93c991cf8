// What Guava's BloomFilter.writeTo writes.
#include "format/foreign.h"
#include "interop/foreign_file.h"

namespace bitsieve {
namespace {

void read_guava(ForeignFile& source, std::optional<Funnel> funnel, Output& output) {
  const auto header = decode_guava(source.read(GuavaHeader::kBytes));
  if (!header) source.malformed("its strategy, probes or size is impossible");
  import_bits(source,
              {header->strategy == 0 ? Hash::guava32 : Hash::guava64, 64 * header->words, header->k,
               8 * header->words, true},
              required_funnel(funnel, "guava"), output);
}

void write_guava(const Store& store, const Sink& out) {
  const SegmentEntry& entry = exportable(store, "guava", {Hash::guava64, Hash::guava32}).entry();
  out(encode_guava({store.scheme().hash == Hash::guava32 ? 0U : 1U, entry.k, entry.cells / 64}));
  export_bits(store, entry.cells / 8, true, out);
}

bool is_guava(ForeignFile& file) {
  const auto header = decode_guava(file.read(GuavaHeader::kBytes));
  return header && file.left() == 8 * header->words;
}

}  // namespace

constexpr Foreign kGuava = {"guava", read_guava, write_guava, is_guava};

}  // namespace bitsieve
