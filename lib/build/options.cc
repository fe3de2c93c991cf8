#include <bitsieve/options.h>

#include <charconv>
#include <limits>

#include "base/message.h"

namespace bitsieve {
namespace {

template <class T>
std::optional<T> parsed(const std::optional<std::string>& text, T (*parse)(std::string_view)) {
  return text ? std::optional(parse(*text)) : std::nullopt;
}

std::optional<unsigned> small_count(const NamedOptions& options, const char* name) {
  const std::optional<u64> value = options.count(name);
  require(value <= std::numeric_limits<unsigned>::max(), "<{}> is too large", name);
  return value;
}

char parse_delimiter(std::string_view text) {
  if (text == "\\t" || text == "tab") return '\t';
  require(text.size() == 1, "<delimiter> takes one ASCII character, or \\t");
  return text.front();
}

// Of a text such as "3", "3,5" or "1..2".
void append_fields(const std::string& text, std::vector<Field>& fields) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto expect = [&](bool holds) {
    require(holds, "<field> takes numbers below 65536, as in 3 or 3,5 or 1..2, not {}",
            quote(text));
  };
  const auto number = [&] {
    u16 value = 0;
    const auto [stop, error] = std::from_chars(at, end, value);
    expect(error == std::errc());
    at = stop;
    return value;
  };
  do {
    Field& field = fields.emplace_back(Field{number()});
    if (!std::string_view(at, end).starts_with("..")) continue;
    at += 2;
    field.last = number();
    expect(field.last != 0);
  } while (at != end && *at++ == ',');
  expect(at == end && text.back() >= '0' && text.back() <= '9');
}

std::map<std::string, std::string> parse_notes(const std::vector<std::string>& texts) {
  std::map<std::string, std::string> notes;
  for (const std::string& text : texts) {
    const size_t end = text.find('=');
    require(end != std::string::npos, "<meta> takes NAME=VALUE, not {}", quote(text));
    require(notes.emplace(text.substr(0, end), text.substr(end + 1)).second,
            "<meta> gives {} twice", quote(text.substr(0, end)));
  }
  return notes;
}

}  // namespace

std::optional<fs::path> NamedOptions::path(const std::string& name) const {
  return text(name);
}

Resources NamedOptions::resources() const {
  return {small_count(*this, "threads").value_or(0), count("memory").value_or(0),
          path("temp-dir").value_or(""), progress(), cancel()};
}

BuildOptions NamedOptions::build() const {
  const Resources limits = resources();
  const std::optional<fs::path> except = path("except-file");
  return {parsed(text("key"), parse_key_rule),
          parsed(text("hash"), parse_hash),
          parsed(text("funnel"), parse_funnel),
          count("seed"),
          count("min-keys"),
          except ? std::optional(Input{.files = {*except}}) : std::nullopt,
          limits.threads,
          limits.memory,
          limits.temp_dir,
          limits.progress,
          count("min-count").value_or(0),
          is_set("labels"),
          parse_notes(texts("meta")),
          limits.cancel};
}

ShapeOptions NamedOptions::loose_shape() const {
  return {parsed(text("kind"), parse_kind),
          real("fpr"),
          count("capacity"),
          text("range"),
          path("like"),
          real("bits-per-key"),
          small_count(*this, "probes")};
}

Input NamedOptions::input() const {
  Input result{.delimiter = parsed(text("delimiter"), parse_delimiter),
               .nul_terminated = is_set("null"),
               .encoding = text("encoding").value_or(""),
               .columns = texts("column"),
               .json_fields = texts("json-field"),
               .quotes = parsed(text("quotes"), parse_quotes)};
  for (const std::string& each : texts("field")) append_fields(each, result.fields);
  return result;
}

MergeOptions NamedOptions::merge(std::string_view op) const {
  return {parse_merge_op(op), real("fpr"), resources(), parsed(text("key"), parse_key_rule)};
}

}  // namespace bitsieve
