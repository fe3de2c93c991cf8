#pragma once

#include <string_view>

#include "keys/fault.h"

namespace bitsieve {

// Narrows a trimmed text to the one e-mail address in it, without a display name, a comment,
// quotes or "mailto:".
Fault find_email(std::string_view& text);

}  // namespace bitsieve
