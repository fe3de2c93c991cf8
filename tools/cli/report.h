// What `inspect`, `plan` and `verify` print for a person.
#pragma once

#include <bitsieve/bitsieve.h>

#include <string>

namespace cli {

std::string row(std::string label, const std::string& value);
std::string percent(double share);

std::string describe_file(const std::string& name, const bitsieve::Info& info);
std::string describe_plan(const bitsieve::Info& info);
std::string describe_verification(const std::string& name, const bitsieve::Verification& result);

}  // namespace cli
