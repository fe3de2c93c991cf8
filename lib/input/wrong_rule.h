#pragma once

#include "input/batch.h"
#include "keys/admission.h"

namespace bitsieve {

// Refuses a batch of `text` keys that holds an address range or a digest with a count.
void look_for_wrong_rule(const KeyList& list, const Reject& reject);
void look_for_wrong_rule(const Batch& batch);

}  // namespace bitsieve
