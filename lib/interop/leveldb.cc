// LevelDB's filter block: the bits, then one byte k.
#include "hash/foreign.h"
#include "interop/foreign_file.h"

namespace bitsieve {
namespace {

constexpr unsigned kMostProbes = 30;  // LevelDB keeps the higher values for other encodings.

void read_leveldb(ForeignFile& source, std::optional<Funnel> funnel, Output& output) {
  if (source.size() < 2) source.malformed("it has no bits");
  const u64 bytes = source.size() - 1;
  source.seek(bytes);
  const unsigned k = source.number<u8>();
  if (k == 0 || k > kMostProbes)
    source.malformed("its last byte is {}, not a number of probes from 1 to 30", k);
  source.seek(0);
  import_bits(source, {Hash::leveldb, 8 * bytes, k, bytes}, funnel, output);
  source.seek(source.size());
}

void write_leveldb(const Store& store, const Sink& out) {
  const SegmentEntry& entry = exportable(store, "leveldb", {Hash::leveldb}).entry();
  export_bits(store, entry.cells / 8, false, out);
  out(std::string(1, static_cast<char>(entry.k)));
}

}  // namespace

constexpr Foreign kLevelDb = {"leveldb", read_leveldb, write_leveldb};

void leveldb_create_filter(std::span<const std::string_view> keys, int bits_per_key,
                           std::string& filter) {
  require(bits_per_key >= 0, "the bits for each key cannot be negative");
  const HashId& hash = hash_id(Hash::leveldb);
  const unsigned k = hash.probes_for_stated_bits(bits_per_key);
  const u64 m = hash.fit_bits(round_up(keys.size() * bits_per_key, hash.bit_unit), true);
  const size_t start = filter.size();
  filter.append(m / 8, '\0') += static_cast<char>(k);
  u8* const bits = reinterpret_cast<u8*>(filter.data()) + start;
  for (const std::string_view key : keys) {
    LevelDbProbe probe(leveldb_hash(key));
    for (unsigned i = 0; i < k; ++i) {
      const u64 bit = probe.next(m);
      bits[bit / 8] |= 1U << bit % 8;
    }
  }
}

bool leveldb_key_may_match(std::string_view key, std::string_view filter) {
  if (filter.size() < 2) return false;
  const unsigned k = static_cast<u8>(filter.back());
  LevelDbProbe probe(leveldb_hash(key));
  for (unsigned i = 0; i < k && k <= kMostProbes; ++i) {
    const u64 bit = probe.next(8 * (filter.size() - 1));
    if ((filter[bit / 8] >> bit % 8 & 1) == 0) return false;
  }
  return true;
}

}  // namespace bitsieve
