#include "ops/blueprint.h"

#include <mutex>

#include "keys/key_list.h"
#include "keys/scanner.h"
#include "kinds/bitmap.h"
#include "store/store.h"

namespace bitsieve {
namespace {

template <class... Pieces>
void require(bool holds, const Pieces&... pieces) {
  if (!holds) fail(ErrorCode::invalid_argument, pieces...);
}

struct Request {
  Kind kind;
  std::optional<u64> capacity = {};
  Sizing sizing = {};
  std::string range = {};
};

struct ToRequest {
  Request operator()(const Bloom& s) const { return {Kind::bloom, s.capacity, {.fpr = s.fpr}}; }
  Request operator()(const Counting& s) const {
    return {Kind::counting, s.capacity, {.fpr = s.fpr}};
  }
  Request operator()(const Classic& s) const {
    return {Kind::classic,
            s.capacity,
            {.fpr = s.fpr, .bits_per_key = s.bits_per_key, .probes = s.probes}};
  }
  Request operator()(const Bitmap& s) const { return {.kind = Kind::bitmap, .range = s.range}; }
  Request operator()(const Tally& s) const { return {.kind = Kind::tally, .range = s.range}; }
  Request operator()(const Ranges& /*shape*/) const { return {Kind::ranges}; }
  Request operator()(const Like& /*shape*/) const { return {Kind::bloom}; }
};

Design design_for(Kind kind, const BuildOptions& options) {
  Design design{.kind = kind,
                .hash = options.hash.value_or(is_exact(kind) ? Hash::none : Hash::xxh3),
                .funnel = options.funnel.value_or(Funnel::bytes),
                .seed = options.seed.value_or(0)};
  const bool custom = design.hash >= Hash::first_custom;
  const bool foreign = design.hash != Hash::none && design.hash != Hash::xxh3 && !custom;
  const bool integers =
      is_exact(kind) || custom || design.funnel == Funnel::int32 || design.funnel == Funnel::int64;
  design.rule = options.key.value_or(integers  ? KeyRule::integer
                                     : foreign ? KeyRule::bytes
                                               : KeyRule::text);
  // LevelDB and DCSO know only bytes, so there the user must say how an integer becomes some.
  const bool has_integers = foreign && design.hash != Hash::leveldb && design.hash != Hash::dcso;
  if (has_integers && design.rule == KeyRule::integer && !options.funnel)
    design.funnel = Funnel::int64;
  require(!to_string(design.rule).empty() && !to_string(design.hash).empty() &&
              !to_string(design.funnel).empty(),
          "unknown key rule, hash id or funnel");
  const std::string fault = design_fault(design);
  require(fault.empty(), fault);
  return design;
}

Interval parse_range(KeyRule rule, const std::string& text) {
  Interval range;
  try {
    range = parse_values(rule, text);
  } catch (const Error& error) {
    fail(ErrorCode::invalid_argument, "--range is written A..B, and ", error.what());
  }
  const Interval allowed = dense_values(rule);
  require(range.first != range.last || text.find_first_of("./") != std::string::npos,
          "--range is written A..B");
  require(contains(allowed, range.first) && contains(allowed, range.last),
          "a bitmap holds only IPv4 addresses; use --kind ranges");
  require(range.last - range.first <= kMaxStatedSpan, "--range ", quote(text),
          " spans more than 2^40 values; use --kind ranges");
  return range;
}

void copy_from(const fs::path& file, const BuildOptions& options, Blueprint& blueprint) {
  const Store model(file);
  const Design& design = model.design();
  require(options.key.value_or(design.rule) == design.rule &&
              options.hash.value_or(design.hash) == design.hash &&
              options.funnel.value_or(design.funnel) == design.funnel &&
              options.seed.value_or(design.seed) == design.seed,
          "--like takes the key rule, hash and seed from ", file, "; leave those options out");
  blueprint.like = true;
  blueprint.header = {.design = design, .fpr = model.header().fpr};
  if (is_exact(design.kind)) {
    if (design.kind != Kind::ranges) blueprint.range = model.span();
    return;
  }
  if (model.entries().size() != 1) {
    fail(ErrorCode::refused, file,
         ": has several segments, so no file is like it; make a plan with ",
         "`bitsieve create --capacity N`, and build like that");
  }
  blueprint.fixed = model.entries().front();
  blueprint.header.shard = model.header().shard || model.word(key_count_word(0)) == 0;
}

}  // namespace

Blueprint::Blueprint(const Shape& shape, const BuildOptions& options)
    : seeded(options.seed.has_value()), min_keys(options.min_keys) {
  if (const Like* model = std::get_if<Like>(&shape)) {
    copy_from(model->file, options, *this);
    return;
  }
  const Request request = std::visit(ToRequest(), shape);
  header.design = design_for(request.kind, options);
  rule_is_default = !options.key && header.design.rule == KeyRule::text;
  sizing = request.sizing;
  if (!request.range.empty()) range = parse_range(header.design.rule, request.range);
  if (is_exact(request.kind)) return;

  require(!sizing.fpr || (*sizing.fpr >= kMinFpr && *sizing.fpr <= kMaxFpr),
          "--fpr must lie between ", kMinFpr, " and ", kMaxFpr);
  require(!sizing.bits_per_key || (*sizing.bits_per_key > 0 && *sizing.bits_per_key <= 1000),
          "--bits-per-key must be above 0 and at most 1000");
  require(!(sizing.fpr && sizing.bits_per_key), "give --fpr or --bits-per-key, not both");
  require(request.capacity != 0, "--capacity must be at least 1");
  if (request.capacity) {
    sizing.keys = *request.capacity;
    sizing.keys_are_promise = true;
    fixed = traits(request.kind).size(header.design, sizing);
  } else if (request.kind == Kind::classic) {
    segment_for(1);  // So that impossible options fail before any key is read.
  }
}

SegmentEntry Blueprint::segment_for(u64 keys, std::optional<u64> least_hash) const {
  if (!fixed) {
    Sizing counted = sizing;
    counted.keys = std::max<u64>(keys, 1);
    SegmentEntry entry = traits(header.design.kind).size(header.design, counted);
    // Filters of one page stay alike, so that small ones merge into one and can be compared.
    if (least_hash && !seeded && takes_salt(header.design) && entry.pages(header.design.kind) > 1)
      entry.salt = make_salt(entry, mix(*least_hash) ^ keys);
    return entry;
  }
  if (keys > fixed->capacity) {
    fail(ErrorCode::full, "the input has ", keys, " distinct keys, more than the capacity of ",
         fixed->capacity,
         like ? "; build like a larger plan, made with `bitsieve create --capacity N`"
              : "; raise --capacity, or leave it out");
  }
  return *fixed;
}

Header Blueprint::header_for(const SegmentEntry& entry) const {
  Header result = header;
  if (!like) result.fpr = entry.fpr;
  return result;
}

void Blueprint::require_keys(const fs::path& file, u64 keys) const {
  if (min_keys && keys < *min_keys) {
    fail(ErrorCode::refused, file, ": not replaced: the input has ", keys,
         " distinct keys, fewer than --min-keys ", *min_keys);
  }
  if (keys == 0 && !min_keys && !like) {
    fail(ErrorCode::bad_key, file,
         ": not built: the input has no keys; --min-keys 0 takes it as an empty set");
  }
}

Exceptions read_exceptions(const Design& design, const BuildOptions& options,
                           const Budget& budget) {
  if (!options.except) return {};
  Scanner scanner(*options.except, design, budget, {.take_ranges = design.funnel == Funnel::bytes});
  ExceptionList list;
  std::mutex mutex;
  scanner.run({.batch = [&](const Job&, const Batch& batch) {
    const std::lock_guard lock(mutex);
    const KeyView& keys = batch.keys().view();
    for (size_t i = 0; i < keys.size; ++i)
      keys.bytes != nullptr ? list.append(keys.bytes[i]) : list.append(keys.value(i));
    for (const RangeKey& range : batch.keys().ranges()) {
      for (u128 value = range.values.first; value != range.values.last; ++value) list.append(value);
      list.append(range.values.last);
    }
  }});
  return Exceptions(std::move(list));
}

Resources resources_of(const BuildOptions& options) {
  return {options.threads, options.memory, options.temp_dir, options.progress};
}

}  // namespace bitsieve
