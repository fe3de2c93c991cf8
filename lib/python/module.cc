// bitsieve._core: the library's calls, which the Python package wraps.
#include <bitsieve/bitsieve.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "batch.h"

namespace bitsieve::python {
namespace {

using Path = std::filesystem::path;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

std::string keyword(std::string_view option) {
  std::string name(option);
  std::ranges::replace(name, '-', '_');
  return name;
}

// Spells its options as keyword arguments. It needs the interpreter's lock.
nb::object to_python(const Error& error) {
  const nb::module_ errors = nb::module_::import_("bitsieve._errors");
  const std::string message = error.message([&](OptionUse option) {
    return nb::cast<std::string>(
        errors.attr("spell")(keyword(option.name), std::string(option.value)));
  });
  return errors.attr("make")(static_cast<int>(error.code()), message, error.system_error(),
                             error.path().empty() ? nb::none() : nb::cast(error.path()),
                             error.line(), keyword(error.option()));
}

void raise(const Error& error) {
  const nb::object exception = to_python(error);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

// Bytes that are no UTF-8 stay as they are in a file's name.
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
  fields["keys"] = nb::int_(nb::cast(info.keys.decimal));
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
  for (const Label& label : info.labels)
    labels[to_str(label.name)] = nb::int_(nb::cast(label.keys.decimal));
  fields["labels"] = labels;
  const nb::dict meta;
  for (const auto& [name, value] : info.meta) meta[to_str(name)] = to_str(value);
  fields["meta"] = meta;
  return fields;
}

template <class Call>
nb::dict info_from(Call call) {
  return to_dict([&] {
    const nb::gil_scoped_release unlocked;
    return call();
  }());
}

// The keyword options of the package's functions.
class Options final : public NamedOptions {
 public:
  explicit Options(nb::dict fields) : fields_(std::move(fields)) {}

  std::optional<std::string> text(const std::string& name) const override {
    return get<std::string>(name);
  }
  std::optional<Path> path(const std::string& name) const override { return get<Path>(name); }
  std::optional<std::uint64_t> count(const std::string& name) const override {
    return get<std::uint64_t>(name);
  }
  std::vector<std::string> texts(const std::string& name) const override {
    return get<std::vector<std::string>>(name).value_or(std::vector<std::string>());
  }
  std::optional<double> real(const std::string& name) const override { return get<double>(name); }

 private:
  template <class T>
  std::optional<T> get(const std::string& option) const {
    const std::string name = keyword(option);
    std::optional<T> value;
    if (fields_.contains(name.c_str()) && !nb::try_cast(fields_[name.c_str()], value))
      throw nb::type_error(
          ("the option " + name + " has the wrong type, or is out of range").c_str());
    return value;
  }

  nb::dict fields_;
};

// A copy of the filter keeps its file mapped if another thread closes this.
struct Reader {
  std::optional<Filter> filter;
  bool follows = false;

  const Filter& get() const {
    if (!filter) throw nb::value_error("the filter is closed");
    return *filter;
  }
  Filter share() const { return get(); }
};

// A plain slot, since a call through nanobind's dispatch would take longer than the lookup.
int contains_slot(PyObject* self, PyObject* item) noexcept {
  try {
    if (!nb::inst_ready(self)) throw nb::value_error("the filter is closed");
    const Reader& reader = *nb::inst_ptr<Reader>(self);
    if (!reader.follows && is_ascii_text(item))
      return reader.get().contains(ascii_text(item)) ? 1 : 0;
    nb::object spare;
    const std::optional<Key> key = to_key(item, spare);
    // Following a swap may call back into Python, where another thread could close this.
    if (reader.follows) return key && reader.share().contains(*key) ? 1 : 0;
    const Filter& filter = reader.get();
    return key && filter.contains(*key) ? 1 : 0;
  } catch (const Error& error) {
    raise(error);
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const nb::builtin_exception& error) {
    PyErr_SetString(
        error.type() == nb::exception_type::type_error ? PyExc_TypeError : PyExc_ValueError,
        error.what());
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return -1;
}

// One byte for each item.
nb::bytearray contains_many(const Reader& reader, nb::handle container) {
  const Filter filter = reader.share();
  nb::bytearray answers;
  each_batch(container, [&](const Batch& batch) {
    bool* const hits = [&] {
      const nb::gil_scoped_acquire locked;
      answers.resize(answers.size() + batch.items);
      return static_cast<bool*>(answers.data()) + answers.size() - batch.items;
    }();
    std::size_t keys = batch.keys.size();
    filter.contains(batch.keys, {hits, keys});
    for (std::size_t item = batch.items; item != keys; --item) {
      hits[item - 1] = keys != 0 && batch.places[keys - 1] == item - 1 && hits[--keys];
    }
  });
  return answers;
}

void warn_of_rejected(const Error& error) {
  const nb::gil_scoped_acquire locked;
  nb::module_::import_("logging")
      .attr("getLogger")("bitsieve")
      .attr("warning")("%s; still answering from the old file", to_python(error));
}

void bind_reader(nb::module_& module) {
  static const std::array<PyType_Slot, 2> kSlots = {
      {{Py_sq_contains, reinterpret_cast<void*>(contains_slot)}, {0, nullptr}}};
  nb::class_<Reader>(module, "Reader", nb::type_slots(kSlots.data()))
      .def("__init__",
           [](Reader* self, const Path& path, bool follow, const nb::dict& options) {
             new (self) Reader{
                 Filter::open(path, {follow, warn_of_rejected, Options(options).resources()}),
                 follow};
           })
      .def("_contains_many", contains_many)
      .def("_info",
           [](const Reader& self) {
             return info_from([filter = self.share()] { return filter.info(); });
           })
      .def("_identity", [](const Reader& self) { return self.share().identity(); })
      .def("_counts",
           [](const Reader& self) { return facts_of(self.share().kind()).counts_repeats; })
      .def("_close", [](Reader& self) { self.filter.reset(); });
}

// A list of names for each item.
nb::list which_many(const FilterSet& set, nb::handle container) {
  nb::list answers;
  each_batch(container, [&](const Batch& batch) {
    const Matches matches = set.which(batch.keys);
    const nb::gil_scoped_acquire locked;
    std::unordered_map<std::uint32_t, nb::object> texts;
    for (std::size_t item = 0, key = 0; item < batch.items; ++item) {
      nb::list names;
      answers.append(names);
      if (key == batch.keys.size() || (batch.places != nullptr && batch.places[key] != item))
        continue;
      for (const std::uint32_t place : matches[key++]) {
        nb::object& text = texts[place];
        if (!text.is_valid()) text = to_str((*matches.names)[place]);
        names.append(text);
      }
    }
  });
  return answers;
}

nb::list to_list(const std::vector<std::string>& names) {
  nb::list texts;
  for (const std::string& name : names) texts.append(to_str(name));
  return texts;
}

void bind_set(nb::module_& module) {
  nb::class_<FilterSet>(module, "FilterSet")
      .def("__init__",
           [](FilterSet* self, const std::vector<Path>& paths, bool follow,
              const nb::dict& options) {
             new (self) FilterSet(
                 FilterSet::open(paths, {follow, warn_of_rejected, Options(options).resources()}));
           })
      .def("names", [](const FilterSet& self) { return to_list(self.names()); })
      .def(
          "which",
          [](const FilterSet& self, nb::handle item) {
            nb::object spare;
            const std::optional<Key> key = to_key(item.ptr(), spare);
            return key ? to_list(self.which(*key)) : nb::list();
          },
          nb::arg().none())
      .def("which_many", which_many);
}

template <class Target>
void add_many(Target& target, nb::handle container) {
  each_batch(container, [&](const Batch& batch) { target.add(batch.keys); });
}

// Closing waits for the calls that other threads have under way.
class SharedWriter {
 public:
  explicit SharedWriter(Writer writer) : writer_(std::move(writer)) {}

  template <class KeyOrKeys>
  void add(const KeyOrKeys& keys) {
    const std::shared_lock lock(mutex_);
    writer_.add(keys);
  }
  void remove(const Keys& keys) {
    const std::shared_lock lock(mutex_);
    writer_.remove(keys);
  }
  void sync() {
    const std::shared_lock lock(mutex_);
    writer_.sync();
  }
  void close() {
    const std::lock_guard lock(mutex_);
    writer_.close();
  }

 private:
  Writer writer_;
  std::shared_mutex mutex_;
};

void bind_writers(nb::module_& module) {
  nb::class_<Builder>(module, "Builder")
      .def("__init__",
           [](Builder* self, const Path& path, const nb::dict& options) {
             new (self) Builder(path, Options(options).shape(), Options(options).build());
           })
      .def("begin_list", [](Builder& self, const Path& name) { self.begin_list(name.native()); })
      .def("add_many", add_many<Builder>)
      .def("commit", [](Builder& self) { return info_from([&] { return self.commit(); }); });
  nb::class_<SharedWriter>(module, "Writer")
      .def("__init__",
           [](SharedWriter* self, const Path& path, const nb::dict& options) {
             const Resources resources = Options(options).resources();
             const nb::gil_scoped_release unlocked;
             new (self) SharedWriter(Writer::open(path, resources));
           })
      .def(
          "add",
          [](SharedWriter& self, nb::handle item) {
            nb::object spare;
            const std::optional<Key> key = to_key(item.ptr(), spare);
            if (!key) throw nb::type_error("None is not a key");
            self.add(*key);
          },
          nb::arg().none())
      .def("add_many", add_many<SharedWriter>)
      .def("remove_many",
           [](SharedWriter& self, nb::handle container) {
             each_batch(container, [&](const Batch& batch) { self.remove(batch.keys); });
           })
      .def("sync", &SharedWriter::sync, Unlocked())
      .def("close", &SharedWriter::close, Unlocked());
}

void bind_slices(nb::module_& module) {
  module.def("hash_keys", [](nb::handle container, const nb::dict& options) {
    const BuildOptions build = Options(options).build();
    std::vector<std::uint64_t> hashes;
    each_batch(container, [&](const Batch& batch) {
      const std::size_t before = hashes.size();
      hashes.resize(before + batch.keys.size());
      hashes.resize(before + hash_keys(build, batch.keys, std::span(hashes).subspan(before)));
    });
    return nb::bytes(hashes.data(), 8 * hashes.size());
  });
  nb::class_<Slice>(module, "Slice")
      .def("__init__",
           [](Slice* self, const Path& path, const nb::dict& options, std::uint32_t index,
              std::uint32_t slices) {
             new (self)
                 Slice(path, Options(options).shape(), Options(options).build(), index, slices);
           })
      .def("add",
           [](Slice& self, const nb::bytes& hashes) {
             self.add({static_cast<const std::uint64_t*>(hashes.data()), hashes.size() / 8});
           })
      .def("distinct_keys", &Slice::distinct_keys, Unlocked())
      .def("least_hash", &Slice::least_hash, Unlocked())
      .def("write", &Slice::write, Unlocked());
  module.def("join_slices", [](const Path& path, const nb::dict& options, std::uint64_t keys,
                               const std::vector<Path>& slices) {
    return info_from([&, shape = Options(options).shape(), build = Options(options).build()] {
      return join_slices(path, shape, build, keys, slices);
    });
  });
}

void bind_functions(nb::module_& module) {
  module.def("version", version);
  module.def("available_threads", available_threads);
  module.def("create", [](const Path& path, const nb::dict& options) {
    return info_from([&, shape = Options(options).shape(), build = Options(options).build()] {
      return create(path, shape, build);
    });
  });
  module.def("merge", [](const Path& out, const std::vector<Path>& inputs, const std::string& op,
                         const nb::dict& options) {
    const MergeOptions merging = Options(options).merge(op);
    return info_from([&] { return merge(out, inputs, merging); });
  });
  module.def(
      "verify", [](const Path& path) { return to_string(verify(path).state); }, Unlocked());
}

}  // namespace
}  // namespace bitsieve::python

NB_MODULE(_core, module) {
  using namespace bitsieve::python;  // NOLINT(google-build-using-namespace)
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const bitsieve::Error& error) {
      bitsieve::python::raise(error);
    }
  });
  bind_reader(module);
  bind_set(module);
  bind_writers(module);
  bind_slices(module);
  bind_functions(module);
}
