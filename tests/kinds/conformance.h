// What every kind must do. The suite runs over the table of kinds, so a new one joins by itself.
#pragma once

#include "support.h"

namespace bitsieve {

class Conformance : public testing::TestWithParam<Kind> {
 protected:
  static KindFacts facts() { return facts_of(GetParam()); }

  // It sizes itself.
  static Shape shape() { return choose_shape({GetParam()}, {}); }
  // With room for the integers below `end`, where the kind takes a size.
  static Shape shape(u64 end) {
    ShapeOptions options{GetParam()};
    if (!is_exact(GetParam())) options.capacity = end;
    if (is_exact(GetParam()) && facts().in_place) options.range = "0.." + std::to_string(end - 1);
    return choose_shape(options, {});
  }

  Scratch dir_;
  fs::path file_ = dir_ / "f";
};

inline std::vector<Kind> kinds_in_place() {
  std::vector<Kind> some = kinds();
  std::erase_if(some, [](Kind kind) { return !facts_of(kind).in_place; });
  return some;
}

inline std::string kind_name(const testing::TestParamInfo<Kind>& info) {
  return to_string(info.param);
}

}  // namespace bitsieve
