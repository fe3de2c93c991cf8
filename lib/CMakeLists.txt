pkg_check_modules(highway REQUIRED libhwy)
pkg_check_modules(format REQUIRED fmt>=9)
# XXH3 gave other hashes before xxHash 0.8.0.
pkg_check_modules(needs REQUIRED IMPORTED_TARGET libxxhash>=0.8.0 libutf8proc libidn2 simdjson>=3
                  zlib libzstd liblzma)
find_package(BZip2 REQUIRED)

set(layers base os hash simd format keys spill input sets store cells labels kinds build lookup
           change merge text interop c)
list(TRANSFORM layers APPEND /*.cc OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})

# Compiled once. The command and the tests link the objects; other programs link the shared library.
add_library(bitsieve_objects OBJECT ${sources})
target_include_directories(bitsieve_objects PUBLIC include PRIVATE . ${highway_INCLUDE_DIRS}
                           ${format_INCLUDE_DIRS})
target_link_libraries(bitsieve_objects PUBLIC PkgConfig::needs BZip2::BZip2 Threads::Threads
                      PRIVATE Boost::headers)
target_compile_options(bitsieve_objects PRIVATE -fno-semantic-interposition)
# Only Highway's assertions need its library, and they are on under a sanitizer or without -O.
target_link_libraries(bitsieve_objects PUBLIC -Wl,--push-state,--as-needed ${highway_LINK_LIBRARIES}
                      -Wl,--pop-state)
set_source_files_properties(base/names.cc PROPERTIES
                            COMPILE_DEFINITIONS BITSIEVE_VERSION="${PROJECT_VERSION}")

include(CheckLibraryExists)
check_library_exists(xxhash XXH3_64bits_dispatch "${needs_libxxhash_LIBDIR}" BITSIEVE_XXH_DISPATCH)
if(BITSIEVE_XXH_DISPATCH)
  set_source_files_properties(hash/checksum.cc PROPERTIES COMPILE_DEFINITIONS BITSIEVE_XXH_DISPATCH)
endif()
if(BITSIEVE_SANITIZE STREQUAL thread)
  # These read lines with vector loads while writers set bits in them, which is safe by design.
  set_source_files_properties(simd/kernels.cc store/census.cc cells/cell_math.cc PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=thread)
endif()

if(SKBUILD OR BITSIEVE_PYTHON)
  add_subdirectory(python)
endif()
if(SKBUILD)
  return()
endif()

add_library(bitsieve SHARED)
add_library(bitsieve::bitsieve ALIAS bitsieve)
target_link_libraries(bitsieve PRIVATE bitsieve_objects)
target_include_directories(bitsieve INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(bitsieve INTERFACE cxx_std_20)
set_target_properties(bitsieve PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Its users link what it needs themselves. They find that where it was when this was built.
add_library(bitsieve_static STATIC $<TARGET_OBJECTS:bitsieve_objects>)
add_library(bitsieve::static ALIAS bitsieve_static)
set(static_needs ${needs_LDFLAGS} -lbz2 -pthread)
target_link_libraries(bitsieve_static INTERFACE ${static_needs})
target_include_directories(bitsieve_static INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(bitsieve_static INTERFACE cxx_std_20)
set_target_properties(bitsieve_static PROPERTIES OUTPUT_NAME bitsieve EXPORT_NAME static)
list(JOIN static_needs " " pc_private)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bitsieve)
write_basic_package_version_file(bitsieve-config-version.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(bitsieve.pc.in bitsieve.pc @ONLY)

install(TARGETS bitsieve bitsieve_static EXPORT bitsieve
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT bitsieve NAMESPACE bitsieve:: FILE bitsieve-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bitsieve-config-version.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bitsieve.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY include/bitsieve TYPE INCLUDE)
