// bitsieve._core: the library's calls, which the Python package wraps.
#include "convert.h"

NB_MODULE(_core, module) {
  using namespace bitsieve::python;  // NOLINT(google-build-using-namespace)
  // A file may stay open until the process ends, as where a daemon thread or a logged error holds
  // it.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const bitsieve::Error& error) {
      bitsieve::python::raise(error);
    }
  });
  module.def("version", bitsieve::version);
  module.def("available_threads", bitsieve::available_threads);
  bind_writers(module);
  bind_readers(module);
  bind_jobs(module);
}
