// Builds the one-line messages of errors.
#pragma once

#include <bitsieve/types.h>

#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

std::string decimal(u128 n);
// Users' text inside a message: in quotes, escaped and cut short.
std::string quote(std::string_view text);

void append_piece(std::string& out, double value);
void append_piece(std::string& out, const std::filesystem::path& path);

template <std::convertible_to<std::string_view> T>
void append_piece(std::string& out, const T& text) {
  out += std::string_view(text);
}

template <std::integral T>
void append_piece(std::string& out, T value) {
  out += std::to_string(value);
}

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::string out;
  (append_piece(out, pieces), ...);
  return out;
}

template <class... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, const Pieces&... pieces) {
  throw Error(code, concat(pieces...));
}

}  // namespace bitsieve
