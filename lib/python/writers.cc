// Building and changing files.
#include "batch.h"
#include "shared_writer.h"

namespace bitsieve::python {
namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;

void bind_builder(nb::module_& module) {
  nb::class_<Builder>(module, "Builder")
      .def(
          "__init__",
          [](Builder* self, const std::optional<Path>& path, const nb::dict& fields) {
            const Options options(fields);
            new (self) Builder(path ? Builder(*path, options.shape(), options.build())
                                    : Builder::in_memory(options.shape(), options.build()));
          },
          nb::arg().none(), nb::arg())
      .def("begin_list", [](Builder& self, const Path& name) { self.begin_list(name.native()); })
      .def("add_many",
           [](Builder& self, nb::handle container) {
             each_batch(container, self.key_rule(),
                        [&](const Batch& batch) { self.add(batch.keys); });
           })
      .def("add_input",
           [](Builder& self, const nb::dict& input) {
             with_input(input, [&](const Input& files) { return self.add(files); });
           })
      .def("commit", [](Builder& self) { return to_dict(unlocked([&] { return self.commit(); })); })
      .def("result", [](const Builder& self) {
        const std::vector<std::byte> bytes = self.bytes();
        return nb::bytes(bytes.data(), bytes.size());
      });
}

void bind_writer(nb::module_& module) {
  nb::class_<SharedWriter>(module, "Writer")
      .def("__init__",
           [](SharedWriter* self, const Path& path, const nb::dict& options) {
             new (self) SharedWriter(unlocked([&, resources = Options(options, true).resources()] {
               return Writer::open(path, resources);
             }));
           })
      .def("change",
           [](SharedWriter& self, nb::handle container, const std::string& rule, bool adds) {
             each_batch(container, parse_key_rule(rule), [&](const Batch& batch) {
               self.use([&](Writer& writer) {
                 adds ? writer.add(batch.keys) : writer.remove(batch.keys);
               });
             });
           })
      .def("change_by_input",
           [](SharedWriter& self, const nb::dict& input, bool adds) {
             with_input(input, [&](const Input& files) {
               return self.use(
                   [&](Writer& writer) { return adds ? writer.add(files) : writer.remove(files); });
             });
           })
      .def("add_new_many",
           [](SharedWriter& self, nb::handle container, const std::string& rule) {
             return answer_each(container, parse_key_rule(rule), false,
                                [&](const Keys& keys, Hits fresh) {
                                  self.use([&](Writer& writer) { writer.add_new(keys, fresh); });
                                });
           })
      .def("dedup",
           [](SharedWriter& self, const nb::dict& input, nb::handle out) {
             return to_tuple(with_input(input, [&](const Input& files) {
               return self.use([&](Writer& writer) { return writer.dedup(files, sink_to(out)); });
             }));
           })
      .def(
          "sync", [](SharedWriter& self) { self.use([](Writer& writer) { writer.sync(); }); },
          Unlocked())
      .def("close", &SharedWriter::close);
}

void bind_slices(nb::module_& module) {
  module.def("hash_keys", [](nb::handle container, const nb::dict& options) {
    const BuildOptions build = Options(options).build();
    std::vector<std::uint64_t> hashes;
    each_batch(container, build.key.value_or(KeyRule::text), [&](const Batch& batch) {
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
    return to_dict(
        unlocked([&, shape = Options(options).shape(), build = Options(options).build()] {
          return join_slices(path, shape, build, keys, slices);
        }));
  });
}

}  // namespace

void bind_writers(nb::module_& module) {
  bind_builder(module);
  bind_writer(module);
  bind_slices(module);
}

}  // namespace bitsieve::python
