#pragma once

#include "ops/live_file.h"

namespace bitsieve {

// As Writer::dedup.
InputStats dedup_lines(LiveFile& file, const Input& input, const Sink& out);

}  // namespace bitsieve
