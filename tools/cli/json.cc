#include "json.h"

#include <nlohmann/json.hpp>

#include "console.h"

namespace cli {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

// Beyond 2^64 a JSON number is a double to nearly every reader.
Json number(const bitsieve::Count& count) {
  return count == count.value ? Json(count.value) : Json(count.approximate());
}

Json fields_of(const bitsieve::Info& info) {
  Json segments = Json::array();
  for (const bitsieve::SegmentInfo& segment : info.segments) {
    segments.push_back({{"pages", segment.pages},
                        {"m", segment.m},
                        {"k", segment.k},
                        {"salt", segment.salt},
                        {"keys", segment.keys},
                        {"capacity", segment.capacity},
                        {"bits_set", segment.bits_set},
                        {"fill", segment.fill},
                        {"fpr_target", segment.fpr_target},
                        {"fpr_now", segment.fpr_now}});
    if (!segment.range.empty()) segments.back()["range"] = segment.range;
  }
  Json json = {{"format_version", info.format_version},
               {"kind", to_string(info.kind)},
               {"hash", to_string(info.hash)},
               {"funnel", to_string(info.funnel)},
               {"seed", info.seed},
               {"key_rule", to_string(info.key_rule)},
               {"m", info.m},
               {"k", info.k},
               {"keys", number(info.keys)},
               {"keys_decimal", info.keys.decimal},
               {"keys_exact", info.keys_accuracy == bitsieve::Accuracy::exact},
               {"keys_accuracy", to_string(info.keys_accuracy)},
               {"capacity", info.capacity},
               {"bits_set", info.bits_set},
               {"fill", info.fill},
               {"fpr_target", info.fpr_target},
               {"fpr_now", info.fpr_now},
               {"exceptions", info.exceptions},
               {"segments", segments},
               {"file_bytes", info.file_bytes}};
  if (info.limit_bytes) json["limit_bytes"] = *info.limit_bytes;
  if (info.stuck_counters) json["stuck_counters"] = *info.stuck_counters;
  return json;
}

}  // namespace

std::string plan_to_json(const bitsieve::Info& info) {
  return dump(fields_of(info), 2);
}

std::string to_json(const std::filesystem::path& file, const bitsieve::Info& info, bool indented) {
  Json json = {{"file", file.native()}};
  json.update(fields_of(info));
  json["state"] = to_string(info.state);
  json["interrupted"] = info.interrupted;
  json["sealed_unchecked"] = info.sealed_unchecked;
  json["content_id"] = info.content_id.empty() ? Json() : Json(info.content_id);
  // From a range, since each insertion would search all the others.
  json["meta"] = Json::object_t(info.meta.begin(), info.meta.end());
  json["labels"] = Json::array();
  for (const bitsieve::Label& label : info.labels)
    json["labels"].push_back(
        {{"name", label.name}, {"keys", number(label.keys)}, {"keys_decimal", label.keys.decimal}});
  return dump(json, indented ? 2 : -1);
}

std::string to_json(const bitsieve::Comparison& result) {
  return dump({{"a", number(result.a)},
               {"b", number(result.b)},
               {"union", number(result.either)},
               {"intersection", number(result.both)},
               {"only_a", number(result.only_a)},
               {"only_b", number(result.only_b)},
               {"jaccard", result.jaccard},
               {"exact", result.exact}},
              2);
}

std::string to_json(const std::filesystem::path& file, const bitsieve::Verification& result) {
  return dump({{"file", file.native()},
               {"ok", true},
               {"state", to_string(result.state)},
               {"pages", result.pages},
               {"unchecked_pages", result.unchecked_pages},
               {"interrupted", result.interrupted},
               {"sealed_unchecked", result.sealed_unchecked}},
              -1);
}

std::string to_json(const std::filesystem::path& file, const bitsieve::Error& error) {
  Json json = {{"file", file.native()}, {"ok", false}, {"error", error.message(spell)}};
  if (error.code() == bitsieve::ErrorCode::damaged) json["state"] = "damaged";
  return dump(json, -1);
}

}  // namespace cli
