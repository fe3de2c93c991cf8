#include "console.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>
#include <mutex>
#include <system_error>
#include <utility>

#include "command.h"

namespace cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

std::atomic<bool> interrupted = false;
volatile std::sig_atomic_t interrupting_signal = 0;
// The signal may go to another thread than the one that waits to print. This one then wakes that.
constexpr int kWakeSignal = SIGURG;
std::atomic<pid_t> printing_thread = 0;

// Returns errno, or 0.
int write_all(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(fd, text.data(), text.size());
    if (written < 0 && errno != EINTR && errno != EAGAIN) return errno;
    pollfd wanted{fd, POLLOUT, 0};
    if (written < 0 && errno == EAGAIN) ::poll(&wanted, 1, -1);
    text.remove_prefix(std::max<ssize_t>(written, 0));
    if (interrupted && fd == STDOUT_FILENO && !text.empty()) return EINTR;
  }
  return 0;
}

class ProgressBar {
 public:
  void update(const bitsieve::Progress& progress) {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    if (progress.phase != phase_ || progress.bytes_done < done_) {
      phase_ = progress.phase;
      phase_start_ = now;
    }
    done_ = progress.bytes_done;
    if (now < next_draw_) return;
    next_draw_ = now + 100ms;
    winsize window{};
    const bool sized = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col != 0;
    const std::string text =
        line(progress, std::chrono::duration<double>(now - phase_start_).count());
    write_all(STDERR_FILENO, "\r" + text.substr(0, sized ? window.ws_col - 1 : 79) + "\033[K");
    shown_ = true;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(shown_, false)) write_all(STDERR_FILENO, "\r\033[K");
    next_draw_ = std::max(next_draw_, Clock::now() + 300ms);
  }

 private:
  static std::string line(const bitsieve::Progress& progress, double seconds) {
    constexpr std::size_t kWidth = 24;
    std::string text(progress.phase);
    const auto done = static_cast<double>(progress.bytes_done);
    if (done == 0 || seconds <= 0) return text + "...";
    const double share = progress.bytes_total == 0
                             ? 0
                             : std::min(1.0, done / static_cast<double>(progress.bytes_total));
    const auto filled = static_cast<std::size_t>(share * kWidth);
    text += share == 0 ? " " + size_text(progress.bytes_done)
                       : " [" + std::string(filled, '#') + std::string(kWidth - filled, '-') +
                             "] " + std::to_string(static_cast<int>(100 * share)) + "%";
    text += "  " + size_text(static_cast<std::uint64_t>(done / seconds)) + "/s";
    if (share == 0) return text;
    const auto left = std::llround(seconds * (1 - share) / share);
    return text + "  " + std::to_string(left / 60) + ":" +
           std::to_string(100 + left % 60).substr(1) + " left";
  }

  std::mutex mutex_;
  std::string phase_;
  std::uint64_t done_ = 0;
  Clock::time_point phase_start_;
  Clock::time_point next_draw_ = Clock::now() + 500ms;
  bool shown_ = false;
};

ProgressBar& bar() {
  static ProgressBar one;
  return one;
}

}  // namespace

void print(std::string_view text) {
  static const bool kTerminal = ::isatty(STDOUT_FILENO) != 0;
  if (kTerminal) bar().clear();
  thread_local const pid_t kOwnThread = ::gettid();
  printing_thread = kOwnThread;
  const int error = interrupted ? EINTR : write_all(STDOUT_FILENO, text);
  printing_thread = 0;
  if (error == EPIPE) throw ClosedPipe();
  if (error != 0) {
    throw bitsieve::Error(bitsieve::ErrorCode::io,
                          "cannot write the output: " + std::generic_category().message(error));
  }
}

void print_aside(std::string_view text) {
  clear_progress();
  write_all(STDERR_FILENO, text);
}

void say(std::string_view message) {
  print_aside("bitsieve: " + std::string(message) + "\n");
}

std::string spell(bitsieve::OptionUse option) {
  return "--" + std::string(option.name) + (option.value.empty() ? "" : " ") +
         std::string(option.value);
}

int report(const std::exception& error) {
  using bitsieve::ErrorCode;
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  const auto* ours = dynamic_cast<const bitsieve::Error*>(&error);
  say(ours != nullptr ? ours->message(spell)
      : no_memory     ? "out of memory; give a smaller --memory"
                      : error.what());
  return ours != nullptr &&
                 (ours->code() == ErrorCode::damaged || ours->code() == ErrorCode::not_a_filter)
             ? kDamaged
             : kTrouble;
}

bool stderr_is_terminal() {
  return ::isatty(STDERR_FILENO) != 0;
}

std::function<void(const bitsieve::Progress&)> progress_bar() {
  if (!stderr_is_terminal()) return {};
  return [&one = bar()](const bitsieve::Progress& progress) { one.update(progress); };
}

void clear_progress() {
  bar().clear();
}

const std::atomic<bool>* catch_interrupts() {
  struct sigaction action {};
  action.sa_flags = SA_RESETHAND;
  action.sa_handler = [](int signal) {
    interrupting_signal = signal;
    interrupted = true;
    if (const pid_t thread = printing_thread) ::tgkill(::getpid(), thread, kWakeSignal);
  };
  struct sigaction wake {};
  wake.sa_handler = [](int /*signal*/) {};
  ::sigaction(kWakeSignal, &wake, nullptr);
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction before {};
    ::sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) ::sigaction(signal, &action, nullptr);
  }
  return &interrupted;
}

void die_if_interrupted() {
  if (interrupted) std::ignore = std::raise(interrupting_signal);
}

std::string grouped(std::string digits) {
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string short_number(double value) {
  std::array<char, 32> text{};
  return {text.data(),
          static_cast<std::size_t>(std::snprintf(text.data(), text.size(), "%.3g", value))};
}

std::string keys_text(const bitsieve::Info& info) {
  constexpr std::array kHedges = {"", "about ", "at most "};
  return kHedges.at(static_cast<std::size_t>(info.keys_accuracy)) + grouped(info.keys.decimal) +
         (info.keys == 1 ? " key" : " keys");
}

std::string summary(const std::string& name, const bitsieve::Info& info) {
  std::string text =
      bitsieve::printable(name) + ": " + to_string(info.kind) + ", " + keys_text(info);
  if (!info.labels.empty())
    text += " in " + grouped(info.labels.size()) + (info.labels.size() == 1 ? " list" : " lists");
  text += ", " + size_text(info.file_bytes);
  if (is_exact(info.kind)) return text;
  if (info.segments.size() > 1) text += " in " + std::to_string(info.segments.size()) + " segments";
  return text + ", false-positive rate " + short_number(info.fpr_now) + " (target " +
         short_number(info.fpr_target) + ")";
}

void announce(const std::string& name, const bitsieve::Info& info, bool always) {
  if (always || stderr_is_terminal()) say(summary(name, info));
}

}  // namespace cli
