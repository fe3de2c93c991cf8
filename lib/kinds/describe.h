// What `inspect` says of a file.
#pragma once

#include "store/output.h"

namespace bitsieve {

// Reads the header, the page tables, and the pages that a writer has open. It also samples a filter
// whose hash is too weak for its rate to follow from its fill.
Info describe(const Store& store);

// The same for a file that does not exist, as it would be at capacity.
Info describe_plan(const Header& header, std::span<const SegmentEntry> entries);

// Puts the file in place, and describes it.
Info commit(Output& output);

}  // namespace bitsieve
