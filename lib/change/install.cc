#include <bitsieve/writer.h>

#include "input/stream.h"
#include "keys/ascii.h"
#include "keys/fault.h"
#include "kinds/describe.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

[[noreturn]] void refuse_unsealed(const fs::path& source) {
  fail(ErrorCode::refused, source,
       "is not sealed; let its writers finish, or seal it with `bitsieve add FILE /dev/null`");
}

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

// Pages of zeros become holes.
void copy_stream(Stream& from, const File& to, const Budget& budget) {
  const Buffer piece(kHugePageBytes, Buffer::Use::dense);
  char* const bytes = piece.data<char>();
  WriteBehind behind(to, budget.cache_room, true);
  u64 at = 0;
  for (size_t got = 1; got != 0;) {
    const size_t wanted = at == 0 ? kHeaderBytes : kHugePageBytes - at % kHugePageBytes;
    size_t size = 0;
    while (size < wanted && (got = from.read(bytes + size, wanted - size)) != 0) size += got;
    const auto is_empty = [&](size_t page) {
      return std::string_view(bytes, size).substr(page, kPageBytes).find_first_not_of('\0') ==
             kNowhere;
    };
    for (size_t first = 0, end = 0; first < size; first = end + kPageBytes) {
      for (end = first; end < size && !is_empty(end);) end += kPageBytes;
      to.write_at(at + first, bytes + first, std::min(end, size) - first);
    }
    behind.advance(at += size, size);
    budget.report("copying", at, 0);
  }
  to.resize(at);
  to.sync();
}

// Returns the source's name for messages.
fs::path copy_source(const fs::path& source, const NewFile& copy, const Budget& budget,
                     const std::function<void(const Store&)>& approve) {
  FileStream raw(source, [&] { budget.report("copying", 0, 0); });
  Lookahead start(raw);
  fs::path name = raw.file()->name();
  const mode_t type = raw.file()->status().st_mode;
  const std::unique_ptr<Stream> archive = S_ISDIR(type) ? nullptr : open_archive(start, name);
  if (!archive && source != "-" && (S_ISREG(type) || S_ISDIR(type))) {
    const Store original(source, find_kind);
    const u64 epoch = original.word(Word::epoch);
    approve(original);
    copy.require_space(original.file().status().st_blocks * 512);
    original.file().expect_scan();
    if (epoch % 2 == 0) copy_file(original.file(), copy.file(), budget);
    if (epoch % 2 != 0 || original.word(Word::epoch) != epoch) refuse_unsealed(name);
    return name;
  }
  Lookahead bytes(archive ? *archive : start);
  if (!bytes.starts_with(kMagic))
    fail(ErrorCode::not_a_filter, name, "not a filter file: {}",
         bytes.held().empty() ? "it is empty" : phrase("it starts with {}", quote(bytes.held())));
  if (!bytes.hold(kHeaderBytes))
    fail(ErrorCode::damaged, name, "damaged: it is cut short within its header");
  copy_stream(bytes, copy.file(), budget);
  return name;
}

}  // namespace

Info install(const fs::path& source, const fs::path& file, std::uint64_t min_keys,
             const Resources& resources, std::optional<KeyRule> key,
             const std::optional<std::string>& expect) {
  require(!expect ||
              (expect->size() == 16 && expect->find_first_not_of("0123456789abcdef") == kNowhere),
          "<expect> takes the 16 hex digits of a content id, as `bitsieve inspect` shows them");
  const Budget budget(resources, file);
  require_replaceable(file);
  NewFile copy(file);
  Replacement terms;
  const auto approve = [&](const Store& store) {
    terms.set_rule(store.scheme().rule, key);
    require_replaceable(file, terms);
  };
  const fs::path name = copy_source(source, copy, budget, approve);
  // What is verified is the copy, but a fault in it is the source's.
  const Store store(copy.file().duplicate(name), find_kind);
  approve(store);
  if (store.state() != State::sealed) refuse_unsealed(name);
  verify_store(store, budget);
  Info info = describe(store);
  if (expect && info.content_id != expect) {
    fail(ErrorCode::refused, file,
         "not replaced: {} has the content id {}, and not that of <expect {}>", name,
         info.content_id, *expect);
  }
  if (info.keys.value < min_keys) {
    fail(ErrorCode::refused, file, "not replaced: {} has {} keys, fewer than <min-keys {}>", name,
         info.keys.value, min_keys);
  }
  publish(copy, terms);
  return info;
}

}  // namespace bitsieve
