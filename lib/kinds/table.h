// The table of kinds.
#pragma once

#include "kinds/kind.h"

namespace bitsieve {

// Each is defined in the folder of its kind.
const KindOps& bloom_kind();
const KindOps& classic_kind();
const KindOps& counting_kind();
const KindOps& bitmap_kind();
const KindOps& tally_kind();
const KindOps& ranges_kind();
const KindOps& static_kind();

// Null for a kind that this release lacks.
const KindOps* find_kind(Kind id);

// The kind for options that do not name one.
Kind implied_kind(const ShapeOptions& shape, const BuildOptions& options);

}  // namespace bitsieve
