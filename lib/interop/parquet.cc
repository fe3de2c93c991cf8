// Parquet's split-block filter, with the Thrift header that it has inside a Parquet file.
#include "format/foreign.h"
#include "hash/classic_probe.h"
#include "interop/foreign_file.h"

namespace bitsieve {
namespace {

constexpr u64 kMostBytes = 128 * kMiB;  // That Arrow reads.

void read_parquet(ForeignFile& source, std::optional<Funnel> funnel, Output& output) {
  const std::string start = source.peek(kForeignSampleBytes);
  const auto header = decode_parquet(start);
  if (start.starts_with("PAR1")) {
    source.malformed("it is a whole table; import the bytes at a column's bloom_filter_offset");
  }
  if (!header && start.size() > 12 && load<u32>(start.data()) + u64{12} == source.size()) {
    source.malformed(
        "it has the obsolete form with MurmurHash3, which Parquet itself no longer reads");
  }
  if (!header)
    source.malformed("its header does not describe an uncompressed split-block filter with xxHash");
  source.seek(header->header_bytes);
  import_bits(
      source,
      {Hash::parquet, 8 * header->filter_bytes, ParquetProbe::kProbes, header->filter_bytes},
      required_funnel(funnel, "parquet"), output);
  // A table need not state the length of a filter, so more of the table may follow.
  source.seek(source.size());
}

void write_parquet(const Store& store, const Sink& out) {
  const u64 bytes = exportable(store, "parquet", {Hash::parquet}).entry().cells / 8;
  if (bytes > kMostBytes) {
    fail(ErrorCode::refused, store.name(),
         "cannot be exported to parquet: it has {} of bits, and Parquet's readers take at most {}; "
         "raise <fpr>, or split the keys",
         size_text(bytes), size_text(kMostBytes));
  }
  out(encode_parquet(bytes));
  export_bits(store, bytes, false, out);
}

bool is_parquet(ForeignFile& file) {
  const auto header = decode_parquet(file.peek(kForeignSampleBytes));
  return header && file.size() == header->header_bytes + header->filter_bytes;
}

}  // namespace

constexpr Foreign kParquet = {"parquet", read_parquet, write_parquet, is_parquet};

}  // namespace bitsieve
