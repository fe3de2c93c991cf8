#include <bitsieve/shape.h>

#include "base/message.h"

namespace bitsieve {
namespace {

Kind implied_kind(const ShapeOptions& shape, const BuildOptions& options) {
  if (shape.range) return Kind::bitmap;
  const Hash hash = options.hash.value_or(Hash::xxh3);
  if (shape.bits_per_key || shape.probes || (hash != Hash::xxh3 && hash < Hash::first_custom))
    return Kind::classic;
  return options.key == KeyRule::ip ? Kind::ranges : Kind::bloom;
}

}  // namespace

Shape choose_shape(const ShapeOptions& shape, const BuildOptions& options) {
  const Kind kind = shape.kind.value_or(implied_kind(shape, options));
  const auto allow = [&](const char* name, const auto& option, bool allowed) {
    if (!option || (allowed && !shape.like)) return;
    fail(ErrorCode::invalid_argument, "--", name, " does not go with ",
         shape.like ? "--like, which sets the kind and the size"
                    : concat("--kind ", to_string(kind), shape.kind ? "" : ", the default here"));
  };
  allow("kind", shape.kind, true);
  allow("fpr", shape.fpr, !is_exact(kind));
  allow("capacity", shape.capacity, !is_exact(kind));
  allow("range", shape.range, kind == Kind::bitmap || kind == Kind::tally);
  allow("bits-per-key", shape.bits_per_key, kind == Kind::classic);
  allow("probes", shape.probes, kind == Kind::classic);
  if (shape.like) return Like{*shape.like};
  switch (kind) {
    case Kind::bloom:
      return Bloom{shape.capacity, shape.fpr.value_or(kDefaultFpr)};
    case Kind::counting:
      return Counting{shape.capacity, shape.fpr.value_or(kDefaultFpr)};
    case Kind::classic:
      return Classic{shape.capacity, shape.fpr, shape.bits_per_key, shape.probes};
    case Kind::bitmap:
      return Bitmap{shape.range.value_or("")};
    case Kind::tally:
      return Tally{shape.range.value_or("")};
    default:
      return Ranges{};
  }
}

}  // namespace bitsieve
