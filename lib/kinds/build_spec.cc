#include "kinds/build_spec.h"

#include "kinds/hashed/hashed_kind.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

// Calls `visit(the shape's, the loose one)` for each option that a shape has.
template <class AnyShape, class Visit>
void each_option(AnyShape& shape, ShapeOptions& loose, Visit visit) {
  if constexpr (requires { shape.fpr; }) visit(shape.fpr, loose.fpr);
  if constexpr (requires { shape.capacity; }) visit(shape.capacity, loose.capacity);
  if constexpr (requires { shape.range; }) visit(shape.range, loose.range);
  if constexpr (requires { shape.bits_per_key; }) visit(shape.bits_per_key, loose.bits_per_key);
  if constexpr (requires { shape.probes; }) visit(shape.probes, loose.probes);
}

ShapeOptions loosen(const Like& shape) {
  return {.like = shape.file};
}

template <class AnyShape>
ShapeOptions loosen(const AnyShape& shape) {
  ShapeOptions loose{AnyShape::kKind};
  each_option(shape, loose, [](const auto& own, auto& option) { option = own; });
  return loose;
}

// Moves the options that the kind takes from `loose` into its shape.
template <size_t kAlternative = 0>
Shape take_shape(Kind kind, ShapeOptions& loose) {
  std::variant_alternative_t<kAlternative, Shape> shape;
  if constexpr (requires { shape.kKind; }) {
    if (kind == shape.kKind) {
      each_option(shape, loose, [](auto& own, auto& option) {
        if (option) own = *option;
        option.reset();
      });
      loose.kind.reset();
      return shape;
    }
  }
  if constexpr (kAlternative + 1 < std::variant_size_v<Shape>)
    return take_shape<kAlternative + 1>(kind, loose);
  fail(ErrorCode::invalid_argument, "unknown kind");
}

KeyScheme scheme_for(const KindOps& kind, const BuildOptions& options) {
  KeyScheme scheme{.hash = options.hash.value_or(kind.facts.exact ? Hash::none : Hash::xxh3),
                   .funnel = options.funnel.value_or(Funnel::bytes),
                   .seed = options.seed.value_or(0)};
  const bool foreign = is_foreign(scheme.hash);
  const bool integers =
      kind.facts.exact || scheme.hash >= Hash::first_custom || scheme.has_integer_funnel();
  scheme.rule = options.key.value_or(integers  ? KeyRule::integer
                                     : foreign ? KeyRule::bytes
                                               : KeyRule::text);
  require(!to_string(scheme.rule).empty() && !to_string(scheme.hash).empty() &&
              !to_string(scheme.funnel).empty(),
          "unknown key rule, hash id or funnel");
  // Where a system knows only bytes, the user must say how an integer becomes some.
  if (foreign && hash_id(scheme.hash).has_integers && scheme.rule == KeyRule::integer &&
      !options.funnel)
    scheme.funnel = Funnel::int64;
  kind.require_scheme(scheme);
  return scheme;
}

}  // namespace

Shape choose_shape(const ShapeOptions& shape, const BuildOptions& options) {
  const Kind kind = shape.kind.value_or(implied_kind(shape, options));
  ShapeOptions left = shape;
  if (options.key == KeyRule::domain && !shape.like && !shape.fpr && !shape.bits_per_key &&
      !is_exact(kind))
    left.fpr = kDomainFpr;
  Shape chosen = shape.like ? Like{*shape.like} : take_shape(kind, left);
  const auto refuse = [&](const char* name, const auto& option) {
    require(!option, "<{}> does not go with {}", name,
            shape.like
                ? phrase("<like>, which sets the kind and the size")
                : phrase("<kind {}>{}", to_string(kind), shape.kind ? "" : ", the default here"));
  };
  refuse("kind", left.kind);
  refuse("fpr", left.fpr);
  refuse("capacity", left.capacity);
  refuse("range", left.range);
  refuse("bits-per-key", left.bits_per_key);
  refuse("probes", left.probes);
  return chosen;
}

BuildSpec::BuildSpec(const Shape& given, const BuildOptions& options)
    : shape(std::visit([](const auto& any) { return loosen(any); }, given)),
      seeded(options.seed.has_value()),
      min_keys(options.min_keys),
      rule_is_named(options.key || shape.like),
      min_count(options.min_count),
      labels(options.labels),
      annotations{options.meta, {}} {
  for (const auto& [name, value] : annotations.meta)
    require(!name.empty() && name.find('=') == std::string::npos,
            "a note of <meta> needs a name, without any =");
  encode_annotations(annotations);
  const auto check_count = [this] {
    require(min_count == 0 || scheme().rule == KeyRule::hex, "<min-count> needs <key hex>");
  };
  if (!shape.like) {
    kind = find_kind(*shape.kind);
    header = {kind->id, scheme_for(*kind, options)};
    check_count();
    if (const double probes = probes_per_lookup(scheme().rule);
        probes != 1 && (shape.fpr || !shape.bits_per_key)) {
      const double fpr = shape.fpr.value_or(kDomainFpr);
      require(fpr >= kMinFpr * probes && fpr <= kMaxFpr,
              "with <key domain>, <fpr> must lie between {} and {}", kMinFpr * probes, kMaxFpr);
      shape.fpr = fpr / probes;
    }
    kind->settle(*this);
    return;
  }
  const Store model(*shape.like, find_kind);
  kind = &ops_of(model);
  header = {.kind = kind->id, .scheme = model.scheme(), .fpr = model.header().fpr};
  require(options.key.value_or(scheme().rule) == scheme().rule &&
              options.hash.value_or(scheme().hash) == scheme().hash &&
              options.funnel.value_or(scheme().funnel) == scheme().funnel &&
              options.seed.value_or(scheme().seed) == scheme().seed,
          "<like> takes the key rule, hash and seed from {}; leave those options out", *shape.like);
  check_count();
  kind->take_size(model, *this);
}

void BuildSpec::require_keys(const fs::path& file, u64 keys) const {
  if (min_keys && keys < *min_keys) {
    fail(ErrorCode::refused, file,
         "not replaced: the input has {} distinct keys, fewer than <min-keys {}>", keys, *min_keys);
  }
  if (keys == 0 && !min_keys && !shape.like) {
    fail(ErrorCode::bad_key, file,
         "not built: the input has no keys; <min-keys 0> takes it as an empty set");
  }
}

Resources resources_of(const BuildOptions& options) {
  return {options.threads, options.memory, options.temp_dir, options.progress, options.cancel};
}

}  // namespace bitsieve
