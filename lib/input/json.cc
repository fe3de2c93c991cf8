#include "input/json.h"

#include <simdjson.h>

#include <algorithm>

#include "input/json_cutter.h"
#include "keys/ascii.h"
#include "keys/unicode.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

namespace json = simdjson::ondemand;

static_assert(simdjson::SIMDJSON_PADDING <= kTextPadding);

// Calls `visit(value, its type)`, or for an array does so for each element.
template <class Visit>
void flatten(json::value& value, size_t depth, const Visit& visit) {
  if (depth > kDeepestJson) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
  const json::json_type type = value.type();
  if (type != json::json_type::array) return visit(value, type, depth);
  for (json::value element : value.get_array()) flatten(element, depth + 1, visit);
}

std::string_view text_of(json::value& value, json::json_type type) {
  const std::string_view token = trim_ascii(value.raw_json_token());
  if (type != json::json_type::string) return token;
  return token.find('\\') == kNowhere ? token.substr(1, token.size() - 2)
                                      : value.get_string().value();
}

class Walk {
 public:
  Walk(std::string_view record, const JsonReader::Take& take) : record_(record), take_(take) {}

  // Whether the path exists.
  bool follow(json::value start, std::string_view path, size_t above) const {
    bool found = false;
    flatten(start, above, [&](json::value& value, json::json_type type, size_t depth) {
      found |= path.empty();
      if (type != json::json_type::object) {
        if (path.empty() && type != json::json_type::null) take_(text_of(value, type), nullptr);
      } else if (path.empty()) {
        take_({},
              "has an object where the key should be; go on to one of its fields, as in "
              "<json-field a.b>");
      } else {
        json::object object = value.get_object();
        found |= enter(object, path, depth + 1);
      }
    });
    return found;
  }

 private:
  static std::string_view after(std::string_view path, size_t name) {
    return path.substr(std::min(path.size(), name + 1));
  }

  // A name may have dots of its own, as Zeek's "id.orig_h" does. To search for a name as it is
  // written is three times as fast as to visit the fields, and also reads the object to its end.
  bool enter(json::object& object, std::string_view path, size_t depth) const {
    for (size_t size = 0; size != path.size();) {
      if (size != 0) object.reset().value();
      size = std::find(path.begin() + size + 1, path.end(), '.') - path.begin();
      bool found = false;
      json::value value;
      simdjson::error_code error = simdjson::SUCCESS;
      while ((error = object.find_field(path.substr(0, size)).get(value)) == simdjson::SUCCESS)
        found |= follow(value, after(path, size), depth);
      if (error != simdjson::NO_SUCH_FIELD) throw simdjson::simdjson_error(error);
      if (found) return true;
    }
    return has(record_, "\\") && enter_escaped(object, path, depth);
  }

  [[gnu::noinline]] bool enter_escaped(json::object& object, std::string_view path,
                                       size_t depth) const {
    bool found = false;
    object.reset().value();
    for (json::field field : object) {
      const std::string_view name = field.unescaped_key();
      if (path.starts_with(name) && (path.size() == name.size() || path[name.size()] == '.'))
        found |= follow(field.value(), after(path, name.size()), depth);
    }
    return found;
  }

  std::string_view record_;
  const JsonReader::Take& take_;
};

void list_leaves(json::value start, const std::string& path, size_t above,
                 std::vector<JsonLeaf>& leaves) {
  constexpr size_t kMostLeaves = 100;
  flatten(start, above, [&](json::value value, json::json_type type, size_t depth) {
    if (type == json::json_type::object) {
      for (json::field field : value.get_object()) {
        const std::string_view name = field.unescaped_key();
        list_leaves(field.value(), (path + (path.empty() ? "" : ".")).append(name), depth + 1,
                    leaves);
      }
    } else if (leaves.size() < kMostLeaves &&
               std::ranges::find(leaves, path, &JsonLeaf::path) == leaves.end()) {
      leaves.push_back({path, std::string(text_of(value, type))});
    }
  });
}

}  // namespace

struct JsonReader::Parser : json::parser {};

JsonReader::JsonReader() : parser_(std::make_unique<Parser>()) {}
JsonReader::~JsonReader() = default;

[[gnu::flatten]] u64 JsonReader::read(std::string_view record, std::span<const std::string> paths,
                                      const Take& take) {
  u64 found = 0;
  try {
    json::document document = parser_->iterate(record, record.size() + kTextPadding);
    for (size_t i = 0; i < paths.size(); ++i) {
      if (i != 0) document.rewind();
      found |= static_cast<u64>(Walk(record, take).follow(document.get_value(), paths[i], 0)) << i;
    }
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) take({}, kNotJson);
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    take({}, error.error() == simdjson::DEPTH_ERROR ? "is nested deeper than the limit of 256"
                                                    : kNotJson);
  }
  return found;
}

std::string plain_path(std::string_view path) {
  std::string plain(path);
  for (size_t at = 0; (at = plain.find("[]", at)) != kNowhere;) plain.erase(at, 2);
  return plain.erase(0, plain.find_first_not_of('.'));
}

std::vector<JsonLeaf> first_leaves(std::string_view text) {
  cut_prefix(text, kMark);
  while (!text.empty() && is_ascii_space(text.front())) text.remove_prefix(1);
  if (!text.starts_with('{') && !text.starts_with('[')) return {};
  JsonCutter cutter;
  const size_t end = cutter.next(text, text.size() / 2 + kKiB);
  const simdjson::padded_string record(std::string(text.substr(0, std::max<size_t>(end, 1) - 1)) +
                                       cutter.closers());
  std::vector<JsonLeaf> leaves;
  try {
    // This parser, unlike the other, checks every number and word.
    simdjson::dom::parser checker;
    const simdjson::error_code error = checker.parse(record).error();
    if (end == 0 || (error != simdjson::SUCCESS &&
                     !(error == simdjson::NUMBER_ERROR && has(text.substr(0, end), "\""))))
      return {};
    json::parser parser;
    json::document document = parser.iterate(record);
    list_leaves(document.get_value(), "", 0, leaves);
  } catch (const simdjson::simdjson_error&) {
    return {};
  }
  return leaves;
}

}  // namespace bitsieve
