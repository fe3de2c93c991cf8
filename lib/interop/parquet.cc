// Parquet's split-block filter, with the Thrift header that it has inside a Parquet file.
#include "format/foreign.h"
#include "interop/foreign_file.h"
#include "kinds/classic_probe.h"

namespace bitsieve {
namespace {

void read_parquet(ForeignFile& source, std::optional<Funnel> funnel, Output& output,
                  const Budget& budget) {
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
      required_funnel(funnel, "parquet"), output, budget);
}

void write_parquet(const Store& store, const Sink& out) {
  const u64 bytes = exportable(store, "parquet", {Hash::parquet}).entry().cells / 8;
  out(encode_parquet(bytes));
  export_bits(store, bytes, false, out);
}

}  // namespace

constexpr Foreign kParquet = {"parquet", read_parquet, write_parquet};

}  // namespace bitsieve
