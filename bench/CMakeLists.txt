find_package(benchmark REQUIRED)

# The Google Benchmark program bench/bench_<name>.
function(manychain_benchmark name)
  add_executable(bench_${name} ${ARGN})
  set_target_properties(bench_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  target_link_libraries(bench_${name} PRIVATE manychain_archive benchmark::benchmark_main)
endfunction()

add_subdirectory(diagnostics)
add_subdirectory(hpc)
add_subdirectory(io)
add_subdirectory(sampler)
