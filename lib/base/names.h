// Tables between an enum's values and their names.
#pragma once

#include <string>
#include <string_view>

#include "base/message.h"

namespace bitsieve {

template <class Enum>
struct Named {
  Enum value;
  std::string_view name;
};

// Empty for a value that the table lacks.
template <class Table, class Enum>
std::string name_in(const Table& table, Enum value) {
  for (const auto& row : table) {
    if (row.value == value) return std::string(row.name);
  }
  return {};
}

template <class Table>
auto values_in(const Table& table) {
  std::vector<decltype(table.front().value)> values;
  values.reserve(table.size());
  for (const auto& row : table) values.push_back(row.value);
  return values;
}

template <class Table>
auto value_in(const Table& table, std::string_view name, std::string_view what) {
  std::string names;
  for (const auto& row : table) {
    if (row.name == name) return row.value;
    names += phrase("{}{}", names.empty() ? "" : ", ", row.name);
  }
  fail(ErrorCode::invalid_argument, "unknown {} {}; choose from {}", what, quote(name), names);
}

}  // namespace bitsieve
