// The library's errors, options and descriptions, to and from Python's.
#pragma once

#include <bitsieve/bitsieve.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace bitsieve::python {

namespace nb = nanobind;
using Path = std::filesystem::path;

// All these need the GIL.

// `has_input`: the job read an Input, so the message may name its options.
nb::object to_python(const Error& error, bool has_input = false);
void raise(const Error& error, bool has_input = false);
// For a function of Python's own interface, in a catch block: sets the exception.
void raise_current() noexcept;

// Bytes that are no UTF-8 stay as they are in a file's name.
nb::object to_str(const std::string& bytes);
nb::object to_int(const Count& count);
nb::dict to_dict(const Info& info);
nb::tuple to_tuple(const InputStats& stats);
// It takes the GIL to call `out.write`, and lasts as long as `out`.
Sink sink_to(nb::handle out);

// Runs the call without the GIL.
template <class Call>
auto unlocked(Call call) {
  const nb::gil_scoped_release release;
  return call();
}

// The keyword options of the package's functions. Long work that has them stops at Ctrl-C.
class Options final : public NamedOptions {
 public:
  // A writer stops only while it reads its input.
  explicit Options(nb::dict fields, bool for_writer = false)
      : fields_(std::move(fields)), for_writer_(for_writer) {}

  std::optional<std::string> text(const std::string& name) const override;
  std::optional<Path> path(const std::string& name) const override;
  std::optional<std::uint64_t> count(const std::string& name) const override;
  std::optional<double> real(const std::string& name) const override;
  std::vector<std::string> texts(const std::string& name) const override;
  bool is_set(const std::string& name) const override;
  std::function<void(const Progress&)> progress() const override;

  std::optional<KeyRule> key_rule() const { return build().key; }
  // Of the package's Input, with its files.
  Input whole_input() const;

 private:
  template <class T>
  std::optional<T> get(const std::string& option) const;

  nb::dict fields_;
  bool for_writer_;
};

// Runs `call(the input)` without the GIL.
template <class Call>
auto with_input(const nb::dict& fields, Call call) {
  try {
    return unlocked([&, input = Options(fields).whole_input()] { return call(input); });
  } catch (const Error& error) {
    raise(error, true);
    throw nb::python_error();
  }
}

void bind_readers(nb::module_& module);
void bind_writers(nb::module_& module);
void bind_jobs(nb::module_& module);

}  // namespace bitsieve::python
