// The options that would read an input, worded for a message. Each can be pasted in as it stands.
#pragma once

#include "input/json.h"
#include "input/reading.h"
#include "input/survey.h"

namespace bitsieve {

// "use" and the key rule, or for a filter that exists, how to get one with it.
std::string rule_cure(const Reading& reading, KeyRule rule);
// A `delimiter` of zero stands for blanks, where only addresses and digests are offered.
std::string table_cure(const Reading& reading, const Table& table);
std::string header_cure(const Reading& reading, const Table& table);
std::string json_cure(const Reading& reading, std::span<const JsonLeaf> leaves);

}  // namespace bitsieve
