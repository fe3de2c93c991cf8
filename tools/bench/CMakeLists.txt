set(BITSIEVE_PEERS "" CACHE PATH "A prefix with Boost 1.89 or later, CRoaring and binary fuse")
find_library(leveldb_library leveldb REQUIRED)
find_library(roaring_library roaring HINTS ${BITSIEVE_PEERS}/lib REQUIRED)

add_executable(keygen keygen.cc)
target_link_libraries(keygen PRIVATE bitsieve_objects)
target_include_directories(keygen PRIVATE ${PROJECT_SOURCE_DIR}/lib)

# These use the portable shared library, as any program would. Only the peers get this processor's
# instructions at compile time.
foreach(name bench_bloom bench_peers bench_sharing bench_static bench_swap)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE bitsieve Threads::Threads)
  target_include_directories(${name} SYSTEM PRIVATE ${BITSIEVE_PEERS}/include)
  target_compile_options(${name} PRIVATE -march=native)
endforeach()
target_link_libraries(bench_peers PRIVATE ${leveldb_library} ${roaring_library})
