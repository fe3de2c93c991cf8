#include <bitsieve/options.h>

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
          path("temp-dir").value_or(""), progress()};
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
          count("labels").value_or(0) != 0,
          parse_notes(texts("meta"))};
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

MergeOptions NamedOptions::merge(std::string_view op) const {
  return {parse_merge_op(op), real("fpr"), resources(), parsed(text("key"), parse_key_rule)};
}

}  // namespace bitsieve
