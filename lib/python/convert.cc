#include "convert.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace bitsieve::python {
namespace {

std::string keyword(std::string_view option) {
  std::string name(option);
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace

nb::object to_python(const Error& error, bool has_input) {
  const nb::module_ errors = nb::module_::import_("bitsieve._errors");
  const std::string message = error.message([&](OptionUse option) {
    return nb::cast<std::string>(
        errors.attr("spell")(keyword(option.name), std::string(option.value), has_input));
  });
  return errors.attr("make")(static_cast<int>(error.code()), message, error.system_error(),
                             error.path().empty() ? nb::none() : nb::cast(error.path()),
                             error.line(), keyword(error.option()), has_input);
}

void raise(const Error& error, bool has_input) {
  const nb::object exception = to_python(error, has_input);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

void raise_current() noexcept {
  try {
    try {
      throw;
    } catch (const Error& error) {
      raise(error);
    }
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const nb::builtin_exception& error) {
    PyErr_SetString(
        error.type() == nb::exception_type::type_error ? PyExc_TypeError : PyExc_ValueError,
        error.what());
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

nb::object to_int(const Count& count) {
  return nb::int_(nb::cast(count.decimal));
}

nb::tuple to_tuple(const InputStats& stats) {
  return nb::make_tuple(stats.keys, stats.bad_keys, stats.selected);
}

Sink sink_to(nb::handle out) {
  return [out](std::string_view text) {
    const nb::gil_scoped_acquire locked;
    // A raw file may take only a part.
    while (!text.empty()) {
      std::size_t taken = 0;
      const bool counted =
          nb::try_cast(out.attr("write")(nb::bytes(text.data(), text.size())), taken);
      text.remove_prefix(counted ? std::min(taken, text.size()) : text.size());
    }
  };
}

nb::object to_str(const std::string& bytes) {
  return nb::steal(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

nb::dict to_dict(const Info& info) {
  nb::list segments;
  for (const SegmentInfo& segment : info.segments) {
    segments.append(nb::make_tuple(segment.m, segment.k, segment.keys, segment.capacity,
                                   segment.fill, segment.fpr_now, segment.range));
  }
  nb::dict fields;
  fields["format_version"] = info.format_version;
  fields["kind"] = to_string(info.kind);
  fields["hash"] = to_string(info.hash);
  fields["seed"] = info.seed;
  fields["key_rule"] = to_string(info.key_rule);
  fields["m"] = info.m;
  fields["k"] = info.k;
  fields["keys"] = to_int(info.keys);
  fields["keys_exact"] = info.keys_accuracy == Accuracy::exact;
  fields["capacity"] = info.capacity;
  fields["bits_set"] = info.bits_set;
  fields["fill"] = info.fill;
  fields["fpr_target"] = info.fpr_target;
  fields["fpr_now"] = info.fpr_now;
  fields["exceptions"] = info.exceptions;
  fields["segments"] = segments;
  fields["file_bytes"] = info.file_bytes;
  fields["limit_bytes"] = info.limit_bytes;
  fields["state"] = to_string(info.state);
  fields["interrupted"] = info.interrupted;
  fields["sealed_unchecked"] = info.sealed_unchecked;
  fields["content_id"] = info.content_id.empty() ? nb::none() : to_str(info.content_id);
  const nb::dict labels;
  for (const Label& label : info.labels) labels[to_str(label.name)] = to_int(label.keys);
  fields["labels"] = labels;
  const nb::dict meta;
  for (const auto& [name, value] : info.meta) meta[to_str(name)] = to_str(value);
  fields["meta"] = meta;
  return fields;
}

template <class T>
std::optional<T> Options::get(const std::string& option) const {
  const std::string name = keyword(option);
  std::optional<T> value;
  if (fields_.contains(name.c_str()) && !nb::try_cast(fields_[name.c_str()], value))
    throw nb::type_error(
        ("the option " + name + " has the wrong type, or is out of range").c_str());
  return value;
}

std::optional<std::string> Options::text(const std::string& name) const {
  return get<std::string>(name);
}

std::optional<Path> Options::path(const std::string& name) const {
  return get<Path>(name);
}

std::optional<std::uint64_t> Options::count(const std::string& name) const {
  return get<std::uint64_t>(name);
}

std::optional<double> Options::real(const std::string& name) const {
  return get<double>(name);
}

std::vector<std::string> Options::texts(const std::string& name) const {
  return get<std::vector<std::string>>(name).value_or(std::vector<std::string>());
}

bool Options::is_set(const std::string& name) const {
  return get<bool>(name).value_or(false);
}

// Only the main thread gets Python's signals.
std::function<void(const Progress&)> Options::progress() const {
  return [for_writer = for_writer_](const Progress& progress) {
    using namespace std::chrono_literals;
    thread_local std::chrono::steady_clock::time_point next;
    const auto now = std::chrono::steady_clock::now();
    if (now < next || (for_writer && progress.phase != "reading")) return;
    next = now + 50ms;
    if (::gettid() != ::getpid()) return;
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
}

Input Options::whole_input() const {
  Input result = input();
  result.files = get<std::vector<Path>>("files").value_or(std::vector<Path>());
  result.skip_bad = is_set("skip-bad");
  return result;
}

}  // namespace bitsieve::python
