// Answers the keys that a program passes.
#pragma once

#include "lookup/direct_lookup.h"

namespace bitsieve {

// On the calling thread.
void look_up(const Store& store, const Keys& keys, bool* hits);
// The same, by `direct` where that can answer.
void look_up(const Store& store, const DirectLookup& direct, const Keys& keys, bool* hits);

// For more than a batch: on several threads, or in the order of a file that is beyond its budget.
void look_up_many(const Store& store, const DirectLookup& direct, unsigned threads,
                  const Keys& keys, bool* hits);

}  // namespace bitsieve
