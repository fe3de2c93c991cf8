// The parsers that take bytes from outside. Each target aborts if a parser does anything but give
// a consistent result or throw bitsieve::Error.
#pragma once

#include <string_view>

namespace bitsieve {

// `target` is the name of a folder in corpus/.
void fuzz(std::string_view target, std::string_view bytes);

}  // namespace bitsieve
