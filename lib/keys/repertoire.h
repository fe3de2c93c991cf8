#pragma once

#include "base/numbers.h"

namespace bitsieve {

// Whether Unicode 15.0 has assigned the code point. The key rules are those of that version, and
// leave all other characters as they are, whatever the Unicode library knows of them.
bool is_assigned(u32 code);

}  // namespace bitsieve
