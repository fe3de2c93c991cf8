find_package(GTest REQUIRED)
find_library(leveldb_library leveldb REQUIRED)
find_library(roaring_library roaring REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*_test.cc)
add_executable(unit_tests ${sources} fuzz/targets.cc)
target_include_directories(unit_tests PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(unit_tests PRIVATE bitsieve_objects GTest::gtest_main ${leveldb_library}
                      ${roaring_library})
target_compile_definitions(unit_tests PRIVATE CORPUS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus")
# LevelDB has no type information for a derived class to refer to.
set_source_files_properties(interop/leveldb_test.cc PROPERTIES COMPILE_OPTIONS
                            "-fno-rtti;-fno-sanitize=vptr")
add_test(NAME unit_tests COMMAND unit_tests)

# Part of a lookup is compiled into its caller, with the caller's instructions.
foreach(name native avx2)
  add_executable(one_key_${name} lookup/one_key_test.cc)
  target_include_directories(one_key_${name} PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(one_key_${name} PRIVATE bitsieve_objects GTest::gtest_main)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(one_key_${name} PRIVATE -march=native
                           $<$<STREQUAL:${name},avx2>:-mno-avx512f>)
  endif()
endforeach()

add_executable(thread_tests EXCLUDE_FROM_ALL base/pipeline_test.cc cells/store_locks_test.cc
               kinds/conformance_writers_test.cc lookup/following_test.cc text/threads_test.cc)
target_include_directories(thread_tests PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(thread_tests PRIVATE bitsieve_objects GTest::gtest_main)

# What the tests in Python run besides the command.
foreach(program process/acked_writer process/dying_writer model/driver)
  cmake_path(GET program FILENAME name)
  add_executable(${name} ${program}.cc)
  target_link_libraries(${name} PRIVATE bitsieve)
endforeach()
foreach(preloaded sync_spy failing_calls)
  add_library(${preloaded} MODULE process/${preloaded}.cc)
  target_link_libraries(${preloaded} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

# The programs of the installation test, here only so that the linters know how to read them.
add_library(outside_programs OBJECT EXCLUDE_FROM_ALL install/outside/main.cc install/outside/main.c)
target_link_libraries(outside_programs PRIVATE bitsieve)

add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cc fuzz/targets.cc)
target_include_directories(fuzzer PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(fuzzer PRIVATE bitsieve_objects)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
