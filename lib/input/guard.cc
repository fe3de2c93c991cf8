#include "input/guard.h"

#include <algorithm>

#include "base/message.h"
#include "input/cures.h"
#include "input/json_cutter.h"
#include "input/sample.h"
#include "keys/address.h"
#include "keys/ascii.h"
#include "keys/digest.h"
#include "keys/email.h"
#include "keys/integer.h"
#include "keys/name_line.h"
#include "keys/unicode.h"

namespace bitsieve {
namespace {

bool is_listed_address(std::string_view line) {
  Interval values;
  return has_any_of(line, ".:") && parse_addresses(line, values) == nullptr;
}

bool is_range(std::string_view line) {
  Interval values;
  return parse_addresses(line, values) == nullptr &&
         (values.first != values.last || has(line.substr(0, line.find_first_of(kBlanks)), "/"));
}

bool is_listed_digest(std::string_view line) {
  std::optional<u64> count;
  return find_digest(line, count) == nullptr && is_digest(line);
}

bool is_counted_digest(std::string_view line) {
  return is_listed_digest(line) && is_digest(line.substr(0, line.find(':'))) && !is_digest(line);
}

bool is_hosts_entry(std::string_view line) {
  Names names;
  if (!is_hosts_line(line)) return false;
  find_names(line, names);
  return std::ranges::all_of(names, [](std::string_view name) {
    return has(name, ".") && is_letter(name.back()) && !has_any_of(name, "/\"[,=@");
  });
}

bool is_name_rule(std::string_view line) {
  return (is_adblock_rule(line) && has(line, ".")) || is_dnsmasq_rule(line) ||
         (line.starts_with("*.") && has(line.substr(2), "."));
}

bool is_dressed_email(std::string_view line) {
  return (line.ends_with('>') && !line.starts_with('<') && is_typed(line)) ||
         (line.starts_with("mailto:") && is_typed(line));
}

// The lines as a table that is split at blanks.
Table blank_separated(std::span<const Line> lines) {
  Table table{'\0', {}};
  for (const Line& line : lines) {
    Row& row = table.rows.emplace_back();
    for (std::string_view rest = line.text; !rest.empty(); rest = trim_ascii(rest))
      row.cells.emplace_back(cut_token(rest, kBlanks));
  }
  return table;
}

class Diagnosis {
 public:
  Diagnosis(std::string_view text, const Reading& reading)
      : text_(text), reading_(reading), lines_(first_lines(text)) {}

  // Whether the key rule itself would refuse the lines, or is one that takes any.
  bool is_needed(bool skip_bad) const {
    const KeyRule rule = reading_.scheme.rule;
    if (rule == KeyRule::text || rule == KeyRule::fold) return true;
    std::vector<std::string_view> texts(lines_.size());
    std::ranges::transform(lines_, texts.begin(), &Line::text);
    KeyList list(reading_.scheme, {.takes_ranges = true, .takes_allow_rules = true});
    list.parse(texts, Purity::unknown);
    size_t bad = 0;
    for (const Skip& skip : list.skips()) {
      if (!is_error(skip.fault) || skip.fault == kSeveralKeys) continue;
      if (skip.item == 0 && !skip_bad) return true;
      ++bad;
    }
    return 2 * bad > texts.size() || find_zeek_fields(text_);
  }

  std::optional<Error> make() const {
    if (const std::optional<Row> zeek = find_zeek_fields(text_))
      return whole("this is a Zeek log", header_cure(reading_, zeek_table(text_, *zeek)));
    if (const auto leaves = first_leaves(text_); !leaves.empty() && is_json())
      return whole("this is JSON", json_cure(reading_, leaves));
    if (is_markup())
      return whole("this is HTML or XML, perhaps a page about the list",
                   "fetch the list itself, as plain text");
    if (auto error = as_list()) return error;
    if (const auto table = survey_table(text_, {}, {}); table && is_plain_table(*table))
      return whole("this is a table", table_cure(reading_, *table));
    if (auto error = as_names()) return error;
    return as_fields();
  }

  static Table zeek_table(std::string_view text, const Row& fields) {
    Table table{'\t', first_rows(text.substr(fields.end), {'\t', Quotes::none})};
    table.rows.insert(table.rows.begin(), fields);
    return table;
  }

 private:
  using Test = bool (*)(std::string_view line);

  size_t count(Test test) const { return std::ranges::count_if(lines_, test, &Line::text); }
  bool are_most(Test test) const {
    return !lines_.empty() && count(test) >= lines_.size() - lines_.size() / 5;
  }
  bool are_half(Test test) const { return !lines_.empty() && 2 * count(test) >= lines_.size(); }

  static Error error_at(u64 line, const std::string& what, const std::string& cure) {
    return {
        ErrorCode::bad_key, {}, line, phrase("{}; {} (<field 0> takes whole lines)", what, cure)};
  }

  static Error whole(const char* what, const std::string& cure) {
    return error_at(0, phrase("{}, and its whole lines would match no key", what), cure);
  }

  // About the first line that passes the test, if one does.
  std::optional<Error> first(Test test, const char* what, const std::string& cure) const {
    const auto line = std::ranges::find_if(lines_, test, &Line::text);
    if (line == lines_.end()) return std::nullopt;
    return error_at(line->number, phrase("{} {}", quote(line->text), what), cure);
  }

  // One line of a word list may be JSON too.
  bool is_json() const {
    if (lines_.empty()) return true;
    const std::string_view line = lines_.front().text;
    return JsonCutter().next(std::string(line) + '\n') == 0 || are_half([](std::string_view other) {
             return other.starts_with('{') || other.starts_with('[');
           });
  }

  bool is_markup() const {
    std::string_view start = trim(text_);
    return cut_prefix(start, "<!doctype") || cut_prefix(start, "<?xml") ||
           cut_prefix(start, "<html") ||
           are_most([](std::string_view line) { return line.starts_with('<') && has(line, "</"); });
  }

  static bool is_plain_table(const Table& table) {
    const auto& cells = table.rows.front().cells;
    return table.rows.size() > 1 || std::ranges::any_of(cells, is_typed);
  }

  std::optional<Error> as_list() const {
    // To name the rule `text` says that a block, or a digest with a count, is meant as it stands.
    const bool as_text = reading_.rule_is_named && reading_.scheme.rule == KeyRule::text;
    if (are_most(is_listed_address)) {
      const std::string cure = rule_cure(reading_, KeyRule::ip);
      if (auto error = first(is_range, "is an address range, and would never match as text", cure))
        return as_text ? std::nullopt : error;
      return first(
          [](std::string_view line) { return !is_address(line) && is_listed_address(line); },
          "is an address with more beside it", cure);
    }
    if (are_most(is_listed_digest) && !(as_text && are_most(is_counted_digest))) {
      return first([](std::string_view line) { return !is_digest(line) && is_listed_digest(line); },
                   "is a digest with more beside it", rule_cure(reading_, KeyRule::hex));
    }
    if (are_most([](std::string_view line) {
          return is_digit(line.front()) && !has_any_of(line, " \t;");
        }) &&
        count(has_lost_digits) != 0) {
      const Line& line = *std::ranges::find_if(lines_, has_lost_digits, &Line::text);
      return Error(ErrorCode::bad_key, {}, line.number,
                   phrase("{} {}", quote(line.text), kLostDigits));
    }
    return are_most(is_hosts_entry) ? as_names() : std::nullopt;
  }

  std::optional<Error> as_names() const {
    const std::string cure = rule_cure(reading_, KeyRule::domain);
    if (are_half(is_hosts_entry)) return first(is_hosts_entry, "is a line of a hosts file", cure);
    if (std::string_view start = trim(text_);
        are_half(is_name_rule) || cut_prefix(start, "[adblock"))
      return first(is_name_rule, "is a blocking rule", cure)
          .value_or(whole("this is an AdBlock list", cure));
    if (are_half(is_dressed_email))
      return first(is_dressed_email, "is an address with more beside it",
                   rule_cure(reading_, KeyRule::email));
    return std::nullopt;
  }

  // Such as a log, or a list with notes.
  std::optional<Error> as_fields() const {
    if (lines_.empty()) return std::nullopt;
    const Table table = blank_separated(lines_);
    const Test has_fields = [](std::string_view line) { return has_any_of(line, kBlanks); };
    for (size_t column = 0; are_most(has_fields) && column < table.width(); ++column) {
      if (table.all_in(column, is_typed))
        return first(has_fields, "is an address or a digest with more beside it",
                     table_cure(reading_, table));
    }
    const Test starts_digest = [](std::string_view line) {
      return is_digest(cut_token(line, ":")) && !line.empty();
    };
    if (!are_most(starts_digest) || are_most(is_counted_digest)) return std::nullopt;
    return first(starts_digest, "is a digest with more beside it",
                 phrase("use <delimiter :> <field 1>"));
  }

  std::string_view text_;
  const Reading& reading_;
  std::vector<Line> lines_;
};

}  // namespace

std::optional<Error> diagnose(std::string_view text, const Reading& reading, bool skip_bad) {
  const Diagnosis diagnosis(text, reading);
  return diagnosis.is_needed(skip_bad) ? diagnosis.make() : std::nullopt;
}

bool is_numeric_list(std::string_view text) {
  const std::vector<Line> lines = first_lines(text);
  return !lines.empty() && std::ranges::all_of(lines, [](const Line& line) {
    return is_digest(line.text) || is_address(line.text);
  });
}

std::string column_choices(std::string_view text, const Reading& reading) {
  if (const std::optional<Row> zeek = find_zeek_fields(text))
    return header_cure(reading, Diagnosis::zeek_table(text, *zeek));
  if (const auto table = survey_table(text, {}, {})) return table_cure(reading, *table);
  const std::vector<Line> lines = first_lines(text);
  return lines.empty() ? "it has no header"
                       : phrase("its first line is {}", quote(lines.front().text));
}

}  // namespace bitsieve
