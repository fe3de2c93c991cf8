// An open file, and many of them.
#include <algorithm>
#include <unordered_map>

#include "batch.h"
#include "shared_writer.h"

namespace bitsieve::python {
namespace {

// A lookup only notes a rejected swap. To log it runs Python, where another thread could close the
// file.
class Rejections {
 public:
  OpenOptions options(bool follow, const nb::dict& fields) const {
    const auto note = [state = state_](const Error& error) {
      const std::lock_guard lock(state->mutex);
      state->error = error;
      state->waits = true;
    };
    return {follow, note, Options(fields).resources()};
  }

  bool wait() const { return state_->waits.load(std::memory_order_relaxed); }
  void log() const {
    if (wait()) [[unlikely]]
      log_now();
  }

 private:
  [[gnu::noinline]] void log_now() const {
    std::unique_lock lock(state_->mutex);
    state_->waits = false;
    const std::optional<Error> error = std::exchange(state_->error, std::nullopt);
    lock.unlock();
    if (error)
      nb::module_::import_("logging")
          .attr("getLogger")("bitsieve")
          .attr("warning")("%s; still answering from the old file", to_python(*error));
  }

  struct State {
    std::atomic<bool> waits = false;
    std::mutex mutex;
    std::optional<Error> error;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

nb::object rejection_of(const auto& files) {
  const std::optional<Error> error = files.rejection();
  return error ? to_python(*error) : nb::none();
}

struct Reader {
  // A loop asks one filter again and again. With fewer instructions, two lookups wait for memory at
  // once.
  static inline PyObject* last_object = nullptr;
  static inline Reader* last = nullptr;

  ~Reader() { last_object = nullptr; }

  // A copy keeps its file mapped if another thread closes this.
  Filter share() const { return get(); }
  const Filter& get() const {
    if (!filter) throw nb::value_error("the filter is closed");
    return *filter;
  }
  void start(Filter opened) {
    rule = opened.key_rule();
    filter = std::move(opened);
  }

  nb::object bytes;  // That the filter lies in, if any.
  std::optional<Filter> filter;
  KeyRule rule = KeyRule::text;
  Rejections rejections;
  nb::object writer;  // The last that `_writer()` gave.
  SharedWriter* quick_writer = nullptr;
};

Reader& reader_of(PyObject* self) {
  if (self != Reader::last_object) [[unlikely]] {
    if (!nb::inst_ready(self)) throw nb::value_error("the filter is closed");
    Reader::last = nb::inst_ptr<Reader>(self);
    Reader::last_object = self;
  }
  return *Reader::last;
}

// These three are plain functions, since a call through nanobind's dispatch would take longer than
// they do.
int contains_slot(PyObject* self, PyObject* item) noexcept {
  try {
    const Reader& reader = reader_of(self);
    if (const std::optional<std::uint32_t> number = small_natural(item);
        number && reader.filter && !reader.rejections.wait()) [[likely]]
      return static_cast<int>(reader.filter->contains(*number));
    const bool hit = with_key(item, reader.rule, [&](Key key) {
                       return reader.get().contains(key);
                     }).value_or(false);
    reader.rejections.log();
    return static_cast<int>(hit);
  } catch (...) {
    raise_current();
    return -1;
  }
}

template <class Add>
PyObject* add_one(PyObject* self, PyObject* item, Add add) noexcept {
  try {
    Reader& reader = reader_of(self);
    const std::optional<PyObject*> result = with_key(item, reader.rule, [&](Key key) {
      if (reader.quick_writer == nullptr || reader.quick_writer->usable() == nullptr) [[unlikely]] {
        nb::object writer = nb::handle(self).attr("_writer")();
        reader.quick_writer = nb::cast<SharedWriter*>(writer);
        reader.writer = std::move(writer);
      }
      if (reader.quick_writer->usable() == nullptr) throw nb::value_error("the filter is closed");
      return add(reader, key);
    });
    if (!result) throw nb::type_error("None is not a key");
    return Py_NewRef(*result);
  } catch (...) {
    raise_current();
    return nullptr;
  }
}

PyObject* add_method(PyObject* self, PyObject* item) noexcept {
  return add_one(self, item, [](Reader& reader, Key key) {
    reader.quick_writer->usable()->add(key);
    return Py_None;
  });
}

// It may wait for another's turn, so it lets go of the GIL.
PyObject* add_new_method(PyObject* self, PyObject* item) noexcept {
  return add_one(self, item, [](Reader& reader, Key key) {
    const nb::object kept = reader.writer;
    const bool fresh = unlocked([&, shared = reader.quick_writer] {
      return shared->use([&](Writer& writer) { return writer.add_new(key); });
    });
    return fresh ? Py_True : Py_False;
  });
}

nb::bytearray contains_many(const Reader& reader, nb::handle container) {
  const Filter filter = reader.share();
  nb::bytearray answers =
      answer_each(container, reader.rule, true,
                  [&](const Keys& keys, Hits hits) { filter.contains(keys, hits); });
  reader.rejections.log();
  return answers;
}

// Of at most so many runs: the high and low halves of each end.
nb::bytes next_runs(RunReader& runs) {
  std::array<Value, 2048> ends;
  std::size_t count = 0;
  while (count < ends.size() && runs.next(ends[count], ends[count + 1])) count += 2;
  return nb::bytes(ends.data(), count * sizeof(Value));
}

void bind_reader(nb::module_& module) {
  static std::array<PyMethodDef, 3> methods = {
      {{"add", add_method, METH_O, "Adds one key."},
       {"add_new", add_new_method, METH_O,
        "Adds one key, and says whether it was new. Of racing processes, exactly one hears True."},
       {}}};
  static const std::array<PyType_Slot, 3> kSlots = {
      {{Py_sq_contains, reinterpret_cast<void*>(contains_slot)},
       {Py_tp_methods, methods.data()},
       {0, nullptr}}};
  nb::class_<RunReader>(module, "RunReader").def("next", next_runs);
  nb::class_<Reader>(module, "Reader", nb::type_slots(kSlots.data()))
      .def(nb::init<>())
      .def("_open",
           [](Reader& self, const Path& path, bool follow, const nb::dict& options) {
             self.start(Filter::open(path, self.rejections.options(follow, options)));
           })
      .def("_open_part",
           [](Reader& self, int descriptor, std::uint64_t offset, std::uint64_t size,
              const nb::dict& options) {
             self.start(
                 Filter::open(descriptor, offset, size, self.rejections.options(false, options)));
           })
      .def("_open_bytes",
           [](Reader& self, const nb::bytes& bytes, const nb::dict& options) {
             self.bytes = bytes;
             self.start(
                 Filter::from_bytes({static_cast<const std::byte*>(bytes.data()), bytes.size()},
                                    self.rejections.options(false, options)));
           })
      .def("_contains_many", contains_many)
      .def(
          "_query",
          [](const Reader& self, const nb::dict& input, nb::handle out, bool invert) {
            const QueryOptions options{invert, out.is_none() ? Print::nothing : Print::lines};
            return to_tuple(with_input(input, [&, filter = self.share()](const Input& files) {
              return filter.query(files, options, sink_to(out));
            }));
          },
          nb::arg(), nb::arg().none(), nb::arg())
      .def(
          "_runs",
          [](const Reader& self, const std::string& times) {
            return RunReader(self.get(), parse_times(times));
          },
          nb::keep_alive<0, 1>())
      .def("_info",
           [](const Reader& self) {
             return to_dict(unlocked([filter = self.share()] { return filter.info(); }));
           })
      .def("_identity", [](const Reader& self) { return self.get().identity(); })
      .def("_counts", [](const Reader& self) { return facts_of(self.get().kind()).counts_repeats; })
      .def("_rule", [](const Reader& self) { return to_string(self.rule); })
      .def("_refresh",
           [](const Reader& self) {
             unlocked([filter = self.share()] { filter.refresh(); });
             self.rejections.log();
           })
      .def("_rejection", [](const Reader& self) { return rejection_of(self.get()); })
      .def("_close", [](Reader& self) { self.filter.reset(); });
  module.def("compare", [](const Reader& a, const Reader& b) {
    const Comparison found =
        unlocked([first = a.share(), second = b.share()] { return compare(first, second); });
    return nb::make_tuple(to_int(found.a), to_int(found.b), to_int(found.either),
                          to_int(found.both), to_int(found.only_a), to_int(found.only_b),
                          found.jaccard, found.exact);
  });
}

struct Readers {
  Readers(const std::vector<Path>& paths, bool follow, const nb::dict& options)
      : set(FilterSet::open(paths, rejections.options(follow, options))) {
    const std::vector<KeyRule> rules = set.key_rules();
    if (std::ranges::count(rules, rules.front()) == std::ssize(rules)) rule = rules.front();
  }

  Rejections rejections;
  FilterSet set;
  KeyRule rule = KeyRule::text;  // Unless all have one.
};

// A list of names for each item.
nb::list which_many(const Readers& readers, nb::handle container) {
  nb::list answers;
  each_batch(container, readers.rule, [&](const Batch& batch) {
    const Matches matches = readers.set.which(batch.keys);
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
  readers.rejections.log();
  return answers;
}

nb::list to_list(const std::vector<std::string>& names) {
  nb::list texts;
  for (const std::string& name : names) texts.append(to_str(name));
  return texts;
}

void bind_set(nb::module_& module) {
  nb::class_<Readers>(module, "FilterSet")
      .def(nb::init<const std::vector<Path>&, bool, const nb::dict&>())
      .def("names", [](const Readers& self) { return to_list(self.set.names()); })
      .def(
          "which",
          [](const Readers& self, nb::handle item) {
            const auto names =
                with_key(item.ptr(), self.rule, [&](Key key) { return self.set.which(key); });
            self.rejections.log();
            return names ? to_list(*names) : nb::list();
          },
          nb::arg().none())
      .def("which_many", which_many)
      .def("query",
           [](const Readers& self, const nb::dict& input, nb::handle out) {
             return to_tuple(with_input(input, [&](const Input& files) {
               return self.set.which(files, {}, sink_to(out));
             }));
           })
      .def("refresh",
           [](const Readers& self) {
             unlocked([&] { self.set.refresh(); });
             self.rejections.log();
           })
      .def("rejection", [](const Readers& self) { return rejection_of(self.set); });
}

}  // namespace

void bind_readers(nb::module_& module) {
  bind_reader(module);
  bind_set(module);
}

}  // namespace bitsieve::python
