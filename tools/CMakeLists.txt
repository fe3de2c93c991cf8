# Linked statically where that is possible: each shared library slows a one-key query.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG QUIET COMPONENTS program_options)
if(NOT TARGET Boost::program_options)
  set(Boost_USE_STATIC_LIBS OFF)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
endif()
find_package(nlohmann_json 3.9 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(bitsieve_cli ${sources})
set_target_properties(bitsieve_cli PROPERTIES OUTPUT_NAME bitsieve
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(bitsieve_cli PRIVATE bitsieve_objects Boost::program_options
                      nlohmann_json::nlohmann_json)

if(SKBUILD)
  install(TARGETS bitsieve_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

install(TARGETS bitsieve_cli)
install(FILES bitsieve.magic DESTINATION ${CMAKE_INSTALL_DATADIR}/bitsieve)

function(install_generated what name folder)
  add_custom_command(OUTPUT ${what}.out COMMAND bitsieve_cli generate ${what} > ${what}.out
                     DEPENDS bitsieve_cli)
  add_custom_target(generate_${what} ALL DEPENDS ${what}.out)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${what}.out DESTINATION ${folder} RENAME ${name})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  install_generated(man bitsieve.1 ${CMAKE_INSTALL_MANDIR}/man1)
  install_generated(bash bitsieve ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install_generated(zsh _bitsieve ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

if(BITSIEVE_BENCH)
  add_subdirectory(bench)
endif()
