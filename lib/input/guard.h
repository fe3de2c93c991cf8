// Refuses an input whose records are plainly more than keys, when nothing says where the key is.
#pragma once

#include <bitsieve/error.h>

#include <optional>

#include "input/reading.h"

namespace bitsieve {

// The error for an input that starts with this text, which names the options that read it. The text
// is padded as for TableScan. Its lines count from 1.
std::optional<Error> diagnose(std::string_view text, const Reading& reading, bool skip_bad);

// Whether nearly all its lines are addresses or digests, among which a range or a count may come.
bool is_numeric_list(std::string_view text);

// For a header that lacks a name: the options that would pick a column.
std::string column_choices(std::string_view text, const Reading& reading);

}  // namespace bitsieve
