#include "fuzz/targets.h"

#include <bitsieve/bitsieve.h>

#include <array>
#include <iostream>
#include <utility>

#include "format/header.h"
#include "format/page_entry.h"
#include "keys/address.h"
#include "keys/key_list.h"
#include "kinds/table.h"
#include "scratch.h"

namespace bitsieve {
namespace {

const Resources kAlone = {.threads = 1, .memory = kMinMemory};

void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "failed: " << what << '\n';
  std::abort();
}

template <class Call>
bool succeeds(Call call) {
  try {
    call();
    return true;
  } catch (const Error& error) {
    require(std::string_view(error.what()).find('\n') == std::string_view::npos,
            "an error is one line");
    return false;
  }
}

fs::path scratch(const char* name) {
  static const Scratch kDir;
  return kDir / name;
}

void use_every_way(const fs::path& file) {
  const Sink ignore = [](std::string_view) {};
  succeeds([&] { inspect(file).fpr_at(1000); });
  succeeds([&] { verify(file, kAlone); });
  for (const char* key : {"0", "40000", "-7", "1.2.3.4", "::1", "ab"}) {
    succeeds([&] { return Filter::open(file).contains(key); });
    succeeds([&] { return FilterSet::open({file}).which(key); });
  }
  succeeds([&] { list(Filter::open(file, {.resources = kAlone}), {.ranges = true}, ignore); });
  succeeds([&] { return compare(file, file, kAlone); });
  succeeds([&] { merge(scratch("merged"), {file, file}, {.resources = kAlone}); });
  succeeds([&] {
    merge(scratch("merged"), {file, file}, {.op = MergeOp::intersect, .resources = kAlone});
  });
  succeeds([&] { Writer::open(file, kAlone).add("12"); });
}

// The input is the header's fields and directory rows without their gaps, then the start of every
// page. All checksums are made right, so that the fuzzer gets past them.
void fuzz_file(std::string_view bytes) {
  constexpr size_t kPages = 9;
  std::string file(kPages * kPageBytes, '\0');
  u8* const data = reinterpret_cast<u8*>(file.data());
  const auto take = [&](size_t offset, size_t size) {
    bytes.remove_prefix(bytes.copy(&file[offset], size));
  };
  take(0, 176);
  take(512, 16);
  take(1024, 96);
  for (size_t page = 1; page < kPages; ++page) take(page * kPageBytes, 64);
  take(1024 + size_t{48} * row_of(1), 96);
  kMagic.copy(file.data(), kMagic.size());
  for (const size_t blob : {64, 88}) {
    const u64 offset = load<u64>(data + blob);
    const u64 size = load<u64>(data + blob + 8);
    if (offset < file.size() && size <= file.size() - offset)
      store(data + blob + 16, checksum(data + offset, size));
  }
  store(data + 120, checksum(data, 120));
  for (const u32 at : {128, 136, 144, 152, 160, 168, 512, 520}) {
    store(data + at, encode_word(static_cast<Word>(at), load<u64>(data + at) & kMaxWordValue));
  }
  const KindOps* const kind = find_kind(static_cast<Kind>(data[16]));

  for (const unsigned index : {0U, 1U, row_of(0), row_of(1)}) {
    const unsigned cell_bits = kind != nullptr && index < 2 ? kind->cell_bits : 1;
    u8* const row = data + 1024 + size_t{48} * index;
    store(row + 44, static_cast<u32>(checksum(row, 44)) + index);
    const SegmentEntry entry{
        .offset = load<u64>(row), .cells = load<u64>(row + 8), .cell_bits = cell_bits};
    if (entry.offset - 1 >= file.size() || entry.pages() > kPages ||
        entry.offset + entry.bytes() > file.size())
      continue;
    for (u64 number = 0; number < entry.pages(); ++number) {
      const u8* const page = data + entry.offset + (1 + number) * kPageBytes;
      u8* const slot = data + entry.offset + 8 * number;
      // A ribbon's sum is its code, which the input gives.
      const u64 sum =
          kind != nullptr && kind->id == Kind::static_ && index != row_of(0) && row[40] < 8
              ? PageEntry(load<u64>(slot)).sum()
              : take_census(cell_bits, page).sum;
      const PageEntry sealed = PageEntry::sealed(number, sum, page);
      store(slot, (*slot == 1 ? sealed.opened() : sealed).stored());
    }
  }
  write_file(scratch("file"), file);
  use_every_way(scratch("file"));
}

void fuzz_foreign(Format format, std::string_view bytes) {
  write_file(scratch("foreign"), bytes);
  const bool roaring = format == Format::roaring || format == Format::roaring64;
  const ImportOptions options{roaring ? std::nullopt : std::optional(Funnel::bytes), kAlone};
  Info info;
  if (!succeeds([&] { info = import_file(format, scratch("foreign"), scratch("file"), options); }))
    return;
  require(succeeds([&] { return Filter::open(scratch("file")).contains(roaring ? "5" : "key"); }),
          "an import can be queried");
  std::string exported;
  export_file(
      format, scratch("file"), [&](std::string_view piece) { exported += piece; }, kAlone);
  if (exported == bytes) return;
  // Some formats can spell one filter in two ways.
  write_file(scratch("foreign"), exported);
  const Info again = import_file(format, scratch("foreign"), scratch("file"), options);
  require(again.keys.decimal == info.keys.decimal && again.bits_set == info.bits_set,
          "an export is the same filter");
}

// A query must find what a build of the same input has stored.
void build_and_query(Input input, KeyRule rule, std::string_view text) {
  input.files = {scratch("in")};
  input.skip_bad = true;
  write_file(input.files.front(), text);
  u64 keys = 0;
  if (!succeeds([&] {
        Builder builder(scratch("file"), Bloom{},
                        {.key = rule, .threads = 1, .memory = kMinMemory});
        keys = builder.add(input).keys;
        if (builder.commit().exceptions != 0) keys = 0;
      }) ||
      keys == 0) {
    return;
  }
  const Filter filter = Filter::open(scratch("file"), {.resources = kAlone});
  InputStats absent;
  // The guard asks more of a query, which cannot name a key rule.
  if (succeeds([&] {
        absent = filter.query(input, {.invert = true, .with_line_number = true},
                              [](std::string_view) {});
      }))
    require(absent.keys == keys && absent.selected == 0, "every key of the input is found in it");
}

// The first two bytes pick the options.
void fuzz_input(std::string_view target, std::string_view bytes) {
  if (bytes.size() < 2) return;
  const unsigned choice = static_cast<u8>(bytes[0]);
  const unsigned more = static_cast<u8>(bytes[1]);
  Input input;
  if (target == "json") input.json_fields = {"a.b", "key"};
  if (target == "json") input.json_fields.resize(1 + choice % 2);
  if (target == "table") {
    if (choice % 4 == 1) input.column = "key";
    if (choice % 4 >= 2) input.field = choice % 2 + 1;
    if (choice % 4 >= 2 && choice / 4 % 2 != 0) input.fields = {{3}};
    if (choice % 4 != 0 && choice / 8 % 4 != 0) input.delimiter = ",;\t"[choice / 8 % 4 - 1];
    if (choice % 4 != 0 && choice / 32 % 4 != 0)
      input.quotes = static_cast<Quotes>(choice / 32 % 4 - 1);
  }
  const std::vector<KeyRule> rules = key_rules();
  build_and_query(input, target == "archive" ? KeyRule::bytes : rules[more % rules.size()],
                  bytes.substr(2));
}

// A canonical key is its own canonical form.
void fuzz_spelling(KeyRule rule, std::string_view text) {
  KeyList list({.rule = rule}, {.takes_allow_rules = true});
  list.parse({&text, 1}, Purity::unknown);
  if (list.view().size == 0 || rule == KeyRule::email) return;
  KeyList again({.rule = rule});
  again.parse({list.view().bytes, 1}, Purity::unknown);
  require(again.view().size == 1 && again.view().bytes[0] == list.view().bytes[0],
          "a key reads back");
}

void fuzz_values(KeyRule rule, std::string_view text) {
  KeyList list({.rule = rule});
  list.parse({&text, 1}, Purity::unknown);
  Interval values;
  const bool valid = parse_values(rule, text, values) == nullptr;
  require((list.view().size == 1) == (valid && values.first == values.last),
          "the quick parser agrees");
  if (!valid) return;
  require(list.view().size == 0 || list.view().value(0) == values.first,
          "the quick parser's value is right");
  Interval block;
  require(parse_values(rule, value_text(rule, values.last), block) == nullptr &&
              block.first == values.last,
          "a value reads back");
  if (rule != KeyRule::ip) return;
  std::string blocks;
  append_blocks(values, blocks);
  std::istringstream lines(blocks);
  u128 next = values.first;
  for (std::string line; std::getline(lines, line);) {
    require(parse_values(rule, line, block) == nullptr, "a block reads back");
    require(std::exchange(next, block.last + 1) == block.first, "blocks follow each other");
  }
  require(next == values.last + 1, "blocks cover the range");
}

}  // namespace

void fuzz(std::string_view target, std::string_view bytes) {
  if (target == "file") return fuzz_file(bytes);
  if (target == "table" || target == "json" || target == "archive")
    return fuzz_input(target, bytes);
  if (target == "spelling") {
    for (const KeyRule rule : {KeyRule::domain, KeyRule::email, KeyRule::hex})
      fuzz_spelling(rule, bytes);
    return fuzz_values(KeyRule::uuid, bytes);
  }
  if (target == "integer") return fuzz_values(KeyRule::integer, bytes);
  if (target == "address") return fuzz_values(KeyRule::ip, bytes);
  if (target == "roaring") fuzz_foreign(Format::roaring64, bytes);
  fuzz_foreign(parse_format(target), bytes);
}

}  // namespace bitsieve
