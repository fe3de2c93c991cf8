#include "input/cures.h"

#include <algorithm>

#include "base/message.h"
#include "keys/address.h"
#include "keys/ascii.h"
#include "keys/digest.h"

namespace bitsieve {
namespace {

struct Choice {
  std::string options;
  std::string_view example;  // Of its keys. Empty if there is none.
  bool is_range = false;
  bool is_sure = false;  // No other choice would be right.
};

// As a shell takes it.
std::string word(std::string_view text) {
  const bool bare = !text.empty() && std::ranges::all_of(text, [](char c) {
    return is_letter(c) || is_digit(c) || has("._-", {&c, 1});
  });
  if (bare) return std::string(text);
  return has_any_of(text, "\"$`\\!") ? "'" + printable(text) + "'" : "\"" + printable(text) + "\"";
}

bool fits(const Reading& reading, std::string_view text) {
  KeyList list(reading.scheme, reading.key_options());
  list.parse({&text, 1}, Purity::unknown);
  return list.view().size + list.ranges().size() != 0;
}

// The likeliest first, and under a strict key rule only those that it takes.
std::string offer(const Reading& reading, std::vector<Choice> choices) {
  constexpr size_t kMost = 8;
  const auto rank = [&](const Choice& choice) {
    const std::string_view key = choice.example;
    if (!choice.is_range && !key.empty() && !fits(reading, key)) return 4;
    return choice.is_sure ? 0 : is_typed(key) ? 1 : has(key, ".") && !is_digit(key.back()) ? 2 : 3;
  };
  std::ranges::stable_sort(choices, {}, rank);
  if (choices.empty()) return "name its key";
  const bool is_strict =
      reading.scheme.rule != KeyRule::text && reading.scheme.rule != KeyRule::fold;
  const int best = rank(choices.front());
  const int worst = best == 4 ? 4 : is_strict && best <= 1 ? 1 : 3;
  std::erase_if(choices, [&](const Choice& choice) { return rank(choice) > worst; });
  std::string text;
  for (const Choice& choice : std::span(choices).first(std::min(kMost, choices.size()))) {
    const bool ranges = choice.is_range || (is_address(choice.example) && has(choice.example, "/"));
    const bool numeric = ranges || is_address(choice.example) || is_digest(choice.example);
    const KeyRule rule = is_digest(choice.example) ? KeyRule::hex : KeyRule::ip;
    const bool lacks = numeric && reading.scheme.rule != rule;
    text += text.empty() ? "use " : ", or ";
    if (lacks && reading.purpose == Purpose::build && (ranges || !reading.rule_is_named))
      text += phrase("<key {}> ", to_string(rule));
    text += choice.options + (choice.is_range ? " for ranges" : "");
    if (lacks && ranges && reading.purpose != Purpose::build)
      text += phrase(" on a filter built with <key ip>");
  }
  return choices.size() > kMost ? text + ", or another" : text;
}

std::string_view example_in(const Table& table, size_t column) {
  for (const Row& row : std::span(table.rows).subspan(table.may_have_header() ? 1 : 0)) {
    if (column < row.cells.size() && !row.cells[column].empty()) return row.cells[column];
  }
  return {};
}

enum class Pair { none, two_keys, either, range };

// What a column and the next one are, if both hold addresses.
Pair pair_at(const Table& table, size_t column) {
  if (!table.all_in(column, is_address) || !table.all_in(column + 1, is_address)) return Pair::none;
  bool is_block = false;
  for (const Row& row : table.rows) {
    Interval values;
    if (row.cells.size() <= column + 1 || !is_address(row.cells[column])) continue;
    if (parse_addresses(row.cells[column] + ".." + row.cells[column + 1], values) != nullptr)
      return Pair::two_keys;
    is_block |= static_cast<u8>(values.first) == 0 && static_cast<u8>(values.last) == 0xff;
  }
  return is_block ? Pair::range : Pair::either;
}

// `pick(first, joint)` words the choice of one column, from 0, or with a joint, of it and the next.
template <class Pick>
std::string offer_columns(const Reading& reading, const Table& table, Pick pick) {
  std::vector<Choice> choices;
  for (size_t column = 0; column < table.width(); ++column) {
    const std::string_view example = example_in(table, column);
    const Pair pair = pair_at(table, column);
    if (pair == Pair::two_keys || pair == Pair::either)
      choices.push_back({pick(column, ","), example, false, true});
    if (pair >= Pair::either && !reading.only_reports())
      choices.push_back({pick(column, ".."), example, true, true});
    // One end of a range would be a silent misreading.
    if (pair >= Pair::either && !reading.only_reports()) {
      ++column;
    } else if (std::string options = pick(column, ""); !options.empty()) {
      choices.push_back({std::move(options), example});
    }
  }
  return offer(reading, std::move(choices));
}

std::string field_cure(const Reading& reading, const Table& table) {
  const std::string delimiter = table.delimiter == '\0'
                                    ? ""
                                    : phrase("<delimiter {}> ", table.delimiter == '\t'  ? "tab"
                                                                : table.delimiter == ',' ? ","
                                                                                         : "';'");
  return offer_columns(reading, table, [&](size_t column, std::string_view joint) {
    if (table.delimiter == '\0' && !table.all_in(column, is_typed)) return std::string();
    return delimiter + phrase("<field {}{}{}>", column + 1, joint,
                              joint.empty() ? "" : std::to_string(column + 2));
  });
}

}  // namespace

std::string rule_cure(const Reading& reading, KeyRule rule) {
  return phrase("{} <key {}>",
                reading.purpose == Purpose::build ? "use" : "it needs a filter that was built with",
                to_string(rule));
}

std::string header_cure(const Reading& reading, const Table& table) {
  const std::vector<std::string>& names = table.rows.front().cells;
  return offer_columns(reading, table, [&](size_t column, std::string_view joint) {
    if (joint == ",")
      return phrase("<column {}> <column {}>", word(names[column]), word(names[column + 1]));
    if (joint.empty() && names[column].empty()) return std::string();
    return phrase("<column {}>",
                  word(joint.empty() ? names[column] : names[column] + ".." + names[column + 1]));
  });
}

std::string table_cure(const Reading& reading, const Table& table) {
  if (table.delimiter == '\0') return field_cure(reading, table);
  if (table.has_header()) return header_cure(reading, table);
  if (!table.may_have_header()) return field_cure(reading, table);
  return phrase("if its first row is a header, {}; if not, {}", header_cure(reading, table),
                field_cure(reading, table));
}

std::string json_cure(const Reading& reading, std::span<const JsonLeaf> leaves) {
  std::vector<Choice> choices;
  for (const JsonLeaf& leaf : leaves)
    choices.push_back(
        {phrase("<json-field {}>", word(leaf.path.empty() ? "." : leaf.path)), leaf.value});
  return offer(reading, std::move(choices));
}

}  // namespace bitsieve
