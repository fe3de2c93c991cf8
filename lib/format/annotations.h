// What a file says about itself, in its attachment.
#pragma once

#include <bitsieve/info.h>

#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

struct Annotations {
  std::map<std::string, std::string> meta;
  std::vector<Label> labels;
};

// Empty if there are none. Throws beyond the limit of an attachment.
std::string encode_annotations(const Annotations& annotations);
// Throws ErrorCode::damaged.
Annotations decode_annotations(std::string_view bytes);

inline constexpr std::string_view kAnnotationsMagic = "BSFnotes";

}  // namespace bitsieve
