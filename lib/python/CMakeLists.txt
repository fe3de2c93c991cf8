find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS module.cc convert.cc readers.cc
                    writers.cc jobs.cc batch.cc key.cc arrow.cc)
target_link_libraries(_core PRIVATE bitsieve_objects)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
install(TARGETS _core DESTINATION bitsieve)
