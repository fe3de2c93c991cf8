// Builds the one-line messages of errors. A wording is a format string of fmt's. It names options
// as <memory> or <kind ranges>, for each front end to spell, and puts in [square brackets] advice
// that is left out where its option does not exist.
#pragma once

#include <bitsieve/types.h>
#include <fmt/core.h>

#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

namespace fs = std::filesystem;

// What the brackets of a wording become. Users' text cannot hold these, since it is made printable.
enum Mark : char { kOption = 1, kEndOfOption, kClause, kEndOfClause };

std::string decimal(u128 n);
// Users' text inside a message: in quotes, escaped and cut short.
std::string quote(std::string_view text);

// How each type of argument appears. A C string is the library's own wording.
std::string shown(const char* wording);
std::string shown(double value);
std::string shown(const fs::path& path);
template <class T>
requires std::integral<T> || std::same_as<T, std::string> || std::same_as<T, std::string_view>
const T& shown(const T& value) {
  return value;
}

template <class... Args>
using Wording = fmt::format_string<decltype(shown(std::declval<const Args&>()))...>;

std::string format_wording(fmt::string_view wording, fmt::format_args args);

template <class... Args>
std::string phrase(Wording<Args...> wording, const Args&... args) {
  return [&](const auto&... values) {
    return format_wording(wording, fmt::make_format_args(values...));
  }(shown(args)...);
}

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, Wording<Args...> wording,
                                                 const Args&... args) {
  throw Error(code, phrase(wording, args...));
}

template <std::same_as<fs::path> Path, class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, const Path& path,
                                                 Wording<Args...> wording, const Args&... args) {
  throw Error(code, path, 0, phrase(wording, args...));
}

// For what a caller has asked for.
template <class... Args>
void require(bool holds, Wording<Args...> wording, const Args&... args) {
  if (!holds) fail(ErrorCode::invalid_argument, wording, args...);
}

}  // namespace bitsieve
