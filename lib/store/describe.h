// What `inspect` and `verify` say of a file.
#pragma once

#include "store/store.h"

namespace bitsieve {

// Reads the header, the page tables, and only the pages that a writer has open.
Info describe(const Store& store);

// The same for a file that does not exist, as it would be at capacity.
Info describe_plan(const Header& header, std::span<const SegmentEntry> entries);

// Checks every byte.
Verification verify_store(const Store& store, const Budget& budget);

// Whether a writer has died, lately or long ago, in a kind where that leaves counts in doubt.
bool was_interrupted(const Store& store);

}  // namespace bitsieve
