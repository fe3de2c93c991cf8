// The `classic` kind: k probes anywhere in m bits, by one of several hash ids.
#pragma once

#include "cells/block_model.h"
#include "cells/layout.h"

namespace bitsieve {

std::unique_ptr<Layout> classic_layout(const HashId& hash, const SegmentEntry& entry);

// As HashedKind::rate() and size().
double classic_rate(const HashId& hash, const SegmentEntry& entry, double keys);
SegmentEntry size_classic(const HashId& hash, const Sizing& sizing);

}  // namespace bitsieve
