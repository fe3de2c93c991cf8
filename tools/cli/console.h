// Standard output, standard error, and the progress bar that shares a terminal with them.
#pragma once

#include <bitsieve/bitsieve.h>

#include <atomic>
#include <string>
#include <string_view>

namespace cli {

// Thrown when the reader of standard output has gone.
struct ClosedPipe {};

// Unbuffered: a caller collects what belongs together.
void print(std::string_view text);
// To standard error.
void print_aside(std::string_view text);
// One line on standard error, after the program's name.
void say(std::string_view message);
// As on the command line.
std::string spell(bitsieve::OptionUse option);
// Says what went wrong, and returns the exit status for it.
int report(const std::exception& error);
bool stderr_is_terminal();

// Draws on standard error once a job has run for a moment. Empty unless that is a terminal.
std::function<void(const bitsieve::Progress&)> progress_bar();
void clear_progress();

// From now on the first SIGINT or SIGTERM only sets the flag, so that a writer can seal its file.
const std::atomic<bool>* catch_interrupts();
// Ends the process by that signal, if one came.
void die_if_interrupted();

std::string grouped(std::string digits);
inline std::string grouped(std::uint64_t n) {
  return grouped(std::to_string(n));
}
std::string short_number(double value);
using bitsieve::size_text;
// Such as "104,334 keys" or "about 1,500 keys".
std::string keys_text(const bitsieve::Info& info);
std::string summary(const std::string& name, const bitsieve::Info& info);
// That line, of a file that has just been written; only on a terminal, unless `always`.
void announce(const std::string& name, const bitsieve::Info& info, bool always = false);

}  // namespace cli
