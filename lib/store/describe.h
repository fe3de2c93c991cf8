// What `inspect` and `verify` say of a file.
#pragma once

#include "store/store.h"

namespace bitsieve {

// Reads the header, the page tables, and the pages that a writer has open. It also samples a filter
// whose hash is too weak for its rate to follow from its fill.
Info describe(const Store& store);

// The same for a file that does not exist, as it would be at capacity.
Info describe_plan(const Header& header, std::span<const SegmentEntry> entries);

// Checks every byte.
Verification verify_store(const Store& store, const Budget& budget);

// Whether a change of counts has stopped half way, lately or long ago.
bool was_interrupted(const Store& store);

inline bool was_sealed_unchecked(const Store& store) {
  return (store.word(Word::notes) & kNoteSealedUnchecked) != 0;
}

}  // namespace bitsieve
