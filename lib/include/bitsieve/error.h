#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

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

// An option that a message mentions. Its name is the command's, less the dashes: "min-keys".
struct OptionUse {
  std::string_view name;
  std::string_view value;  // May be empty.
};

// How a front end writes an option. Empty for one that it lacks, whose advice is then left out.
using Spelling = std::function<std::string(OptionUse)>;

// The library's one exception. what() is one line that names the file, the place and the cure, with
// options as C and C++ name them.
class BITSIEVE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, int system_error = 0);
  Error(ErrorCode code, std::filesystem::path path, std::uint64_t line, std::string text,
        int system_error = 0);

  ErrorCode code() const noexcept;
  // The errno of a failed system call, or 0.
  int system_error() const noexcept;
  // The file that it is about, and the line there. Empty and 0 if there is none.
  const std::filesystem::path& path() const noexcept;
  std::uint64_t line() const noexcept;
  // The name of the option that would cure it, or that is at fault. Empty if there is none.
  std::string option() const;

  // As what(), in another spelling.
  std::string message(const Spelling& spelling) const;
  // The same error about this file, unless it names one already.
  Error about(const std::filesystem::path& file) const;

 private:
  struct Details;
  explicit Error(std::shared_ptr<const Details> details);

  std::shared_ptr<const Details> details_;
};

}  // namespace bitsieve
