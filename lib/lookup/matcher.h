// Finds which files, and which of their lists, hold the keys of a batch.
#pragma once

#include "lookup/findings.h"
#include "store/store.h"

namespace bitsieve {

struct NumberedStore {
  const Store* store;
  u32 file;
};

// For files of one scheme, so that each key is hashed once. Its items are the keys' numbers.
void match(std::span<const NumberedStore> files, const KeyView& keys, bool rare_vowels,
           Findings& found);
// The same for one file, of whose keys only these can be there.
void match_hits(const Store& store, u32 file, const KeyView& keys, bool rare_vowels,
                const bool* hits, Findings& found);

}  // namespace bitsieve
