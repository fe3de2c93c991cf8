#include "format/annotations.h"

#include <charconv>

#include "base/message.h"
#include "format/header.h"

namespace bitsieve {
namespace {

constexpr char kNote = 1;
constexpr char kList = 2;

void require_sound(bool holds) {
  if (!holds) fail(ErrorCode::damaged, "its notes or the names of its lists are malformed");
}

std::string take_text(std::string_view& bytes) {
  require_sound(bytes.size() >= 4 && load<u32>(bytes.data()) <= bytes.size() - 4);
  const std::string_view text = bytes.substr(4, load<u32>(bytes.data()));
  bytes.remove_prefix(4 + text.size());
  return std::string(text);
}

Count count_of(std::string decimal) {
  constexpr size_t kMostDigits = 39;
  require_sound(decimal.size() - 1 < kMostDigits &&
                decimal.find_first_not_of("0123456789") == std::string::npos);
  u64 value = kMaxU64;
  std::from_chars(decimal.data(), decimal.data() + decimal.size(), value);
  return {value, std::move(decimal)};
}

}  // namespace

std::string encode_annotations(const Annotations& annotations) {
  std::string bytes;
  const auto put = [&](char tag, const std::string& name, const std::string& value) {
    (bytes += bytes.empty() ? kAnnotationsMagic : "") += tag;
    for (const std::string* text : {&name, &value}) {
      bytes.resize(bytes.size() + 4);
      store<u32>(&bytes[bytes.size() - 4], text->size());
      bytes += *text;
    }
    require(bytes.size() <= kMaxAttachmentBytes,
            "the notes and the names of the lists take over {}; shorten them",
            size_text(kMaxAttachmentBytes));
  };
  for (const auto& [name, value] : annotations.meta) put(kNote, name, value);
  for (const Label& label : annotations.labels) put(kList, label.name, label.keys.decimal);
  return bytes;
}

Annotations decode_annotations(std::string_view bytes) {
  Annotations found;
  bytes.remove_prefix(kAnnotationsMagic.size());
  while (!bytes.empty()) {
    const char tag = bytes.front();
    bytes.remove_prefix(1);
    std::string name = take_text(bytes);
    std::string value = take_text(bytes);
    require_sound(tag == kNote ||
                  (tag == kList && (found.labels.empty() || found.labels.back().name < name)));
    if (tag == kNote) {
      found.meta.emplace(std::move(name), std::move(value));
    } else {
      found.labels.push_back({std::move(name), count_of(std::move(value))});
    }
  }
  return found;
}

}  // namespace bitsieve
