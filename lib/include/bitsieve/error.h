#pragma once

#include <stdexcept>
#include <string>

#define BITSIEVE_API __attribute__((visibility("default")))

namespace bitsieve {

enum class ErrorCode {
  invalid_argument = 1,  // The options make no sense, or pass a stated limit.
  bad_key = 2,           // A key, or the input that holds it, does not fit the key rule.
  refused = 3,           // The request would give an unsound result or destroy data.
  full = 4,              // The filter cannot take the keys and keep its rate.
  io = 5,                // The system failed a call: no such file, no space, no permission.
  unsupported = 6,       // The file comes from a newer release.
  damaged = 7,           // The file is a filter file, and a check on it failed.
  not_a_filter = 8,
};

// The library's one exception. what() is one line that names the file, the place and the cure.
class BITSIEVE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, int system_error = 0)
      : std::runtime_error(message), code_(code), system_error_(system_error) {}

  ErrorCode code() const noexcept { return code_; }
  // The errno of a failed system call, or 0.
  int system_error() const noexcept { return system_error_; }

 private:
  ErrorCode code_;
  int system_error_;
};

}  // namespace bitsieve
