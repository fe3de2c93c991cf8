// The calls that take paths and options, and return a result.
#include "convert.h"

namespace bitsieve::python {
namespace {

void bind_makers(nb::module_& module) {
  module.def("create", [](const Path& path, const nb::dict& options) {
    return to_dict(
        unlocked([&, shape = Options(options).shape(), build = Options(options).build()] {
          return create(path, shape, build);
        }));
  });
  module.def("merge", [](const Path& out, const std::vector<Path>& inputs, const std::string& op,
                         const nb::dict& options) {
    return to_dict(unlocked(
        [&, merging = Options(options).merge(op)] { return merge(out, inputs, merging); }));
  });
  module.def("install", [](const Path& source, const Path& path, const nb::dict& fields) {
    const Options options(fields);
    return to_dict(unlocked([&, build = options.build(), resources = options.resources(),
                             expect = options.text("expect")] {
      return install(source, path, build.min_keys.value_or(0), resources, build.key, expect);
    }));
  });
  module.def("import_file", [](const std::string& format, const Path& source, const Path& path,
                               const nb::dict& fields) {
    const Options options(fields);
    const ImportOptions importing{options.build().funnel, options.resources(), options.key_rule()};
    return to_dict(
        unlocked([&] { return import_file(parse_format(format), source, path, importing); }));
  });
  module.def("export_file", [](const std::string& format, const Path& path, const Path& out,
                               const nb::dict& fields) {
    const Options options(fields);
    unlocked([&, resources = options.resources(), force = options.is_set("force")] {
      export_file(parse_format(format), path, out, resources, force);
    });
  });
}

}  // namespace

void bind_jobs(nb::module_& module) {
  bind_makers(module);
  module.def("plan", [](const nb::dict& options) {
    return to_dict(plan(Options(options).shape(), Options(options).build()));
  });
  module.def("verify", [](const Path& path, const nb::dict& options) {
    return to_string(unlocked(
        [&, resources = Options(options).resources()] { return verify(path, resources).state; }));
  });
  module.def("top", [](const nb::dict& input, std::uint64_t count, const nb::dict& fields) {
    const Options options(fields);
    const Top found = with_input(input, [count, rule = options.key_rule().value_or(KeyRule::text),
                                         resources = options.resources()](const Input& files) {
      return top(files, count, rule, resources);
    });
    nb::list pairs;
    for (const KeyCount& each : found.keys)
      pairs.append(nb::make_tuple(to_str(each.key), each.count));
    return pairs;
  });
}

}  // namespace bitsieve::python
