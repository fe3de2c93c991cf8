cmake_minimum_required(VERSION 3.20)
project(bitsieve VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Bloom filters and bitmaps in memory-mapped files")

option(BITSIEVE_TESTS "Build the tests" OFF)
option(BITSIEVE_BENCH "Build the benchmarks, which need their peers" OFF)
option(BITSIEVE_PYTHON "Build the Python module, as pip does" OFF)
set(BITSIEVE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

# Fused multiply-adds would make a filter's size depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off)
# GCC 12 warns falsely inside std::string.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
# Booleans are joined with & on purpose, where a branch would be mispredicted.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-bitwise-instead-of-logical>)
if(BITSIEVE_SANITIZE)
  add_compile_options(-fsanitize=${BITSIEVE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${BITSIEVE_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

add_subdirectory(lib)
add_subdirectory(tools)
if(BITSIEVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Bitsieve maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
