#include <bitsieve/writer.h>

#include "kinds/describe.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

// Keeps the holes.
void copy_file(const File& from, const File& to, const Budget& budget) {
  const u64 size = from.size();
  const Buffer piece(kHugePageBytes, Buffer::Use::dense);
  WriteBehind behind(to, budget.cache_room, true);
  to.resize(size);
  for (u64 at = from.next_data(0); at < size; at = from.next_data(at)) {
    // The header goes by itself, since a writer would write back all of its piece at every sync.
    const u64 end = std::min(
        {at == 0 ? kHeaderBytes : round_up(at + 1, kHugePageBytes), from.next_hole(at), size});
    from.read_exactly(at, piece.data(), end - at);
    to.write_at(at, piece.data(), end - at);
    behind.advance(end, end - at);
    budget.report("copying", end, size);
    at = end;
  }
  to.sync();
}

}  // namespace

Info install(const fs::path& source, const fs::path& file, std::uint64_t min_keys,
             const Resources& resources, std::optional<KeyRule> key) {
  const Budget budget(resources, file);
  const Store original(source, find_kind);
  const u64 epoch = original.word(Word::epoch);
  Replacement terms;
  terms.set_rule(original.scheme().rule, key);
  require_replaceable(file, terms);
  NewFile copy(file);
  copy.require_space(original.file().status().st_blocks * 512);
  original.file().expect_scan();
  if (epoch % 2 == 0) copy_file(original.file(), copy.file(), budget);
  if (epoch % 2 != 0 || original.word(Word::epoch) != epoch) {
    fail(ErrorCode::refused, source,
         "is not sealed; let its writers finish, or seal it with `bitsieve add {} /dev/null`",
         source);
  }
  // What is verified is the copy, but a fault in it is the source's.
  const Store store(copy.file().duplicate(source), find_kind);
  verify_store(store, budget);
  Info info = describe(store);
  if (info.keys.value < min_keys) {
    fail(ErrorCode::refused, file, "not replaced: {} has {} keys, fewer than <min-keys {}>", source,
         info.keys.value, min_keys);
  }
  publish(copy, terms);
  return info;
}

}  // namespace bitsieve
