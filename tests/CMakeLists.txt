find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One folder of tests/: the program tests/test_<name>, linked to the library's internals.
function(manychain_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  set_target_properties(test_${name} PROPERTIES
    UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(test_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  target_compile_definitions(test_${name} PRIVATE MANYCHAIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${name} PRIVATE manychain_archive GTest::gtest_main ${ARG_LINK})
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "RC_PARAMS=seed=1;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endfunction()

add_subdirectory(diagnostics)
add_subdirectory(io)
add_subdirectory(options)
add_subdirectory(report)
add_subdirectory(compiler)
add_subdirectory(tuning)
add_subdirectory(search)
add_subdirectory(reference)
add_subdirectory(core)
add_subdirectory(backend)
add_subdirectory(emulated_cuda)
add_subdirectory(toolkit)
add_subdirectory(verdict)
add_subdirectory(schedule)
add_subdirectory(checkpoint)
add_subdirectory(capi)

# The host's policy is never hot, so a build with tests checks its contracts.
foreach(component plan tuners verdict schedule checkpoint run jobs)
  target_compile_definitions(manychain_${component} PRIVATE MANYCHAIN_CONTRACTS)
endforeach()
