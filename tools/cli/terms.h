// What the manual page defines.
#pragma once

#include <string_view>
#include <vector>

namespace cli {

struct Term {
  std::string_view name;
  std::string_view meaning;
};

struct Section {
  std::string_view title;
  std::string_view preface;
  std::vector<Term> terms;
};

std::vector<Section> sections();

}  // namespace cli
