find_package(CLI11 REQUIRED)

add_executable(manychain_cli
  arguments.cpp commands.cpp examples.cpp launch.cpp main.cpp signals.cpp values.cpp)
# The MPI module is found beside the program in the build folder, and in the library folder once
# installed.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(manychain_cli PROPERTIES
  OUTPUT_NAME manychain RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD ON
  BUILD_RPATH "$ORIGIN;$ORIGIN/../lib"
  INSTALL_RPATH "$ORIGIN;$ORIGIN/${bin_to_lib};${CMAKE_INSTALL_RPATH}")
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(manychain_cli PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_options(manychain_cli PRIVATE LINKER:--as-needed)
target_link_libraries(manychain_cli
  PRIVATE manychain_layer_cli manychain_text manychain_sealed_archive CLI11::CLI11 ${CMAKE_DL_LIBS})

set(examples ${PROJECT_SOURCE_DIR}/examples)
file(GLOB example_files CONFIGURE_DEPENDS ${examples}/*.cpp ${examples}/*.json ${examples}/*.csv)
manychain_embed(manychain_cli example_files BASE ${examples} FILES ${example_files})

if(TARGET manychain_mpi)
  add_library(manychain_launch_mpi MODULE mpi_module.cpp)
  set_target_properties(manychain_launch_mpi PROPERTIES
    UNITY_BUILD ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_options(manychain_launch_mpi PRIVATE LINKER:--as-needed)
  target_link_libraries(manychain_launch_mpi PRIVATE manychain_layer_cli MPI::MPI_C)
  target_compile_definitions(manychain_launch_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  add_dependencies(manychain_cli manychain_launch_mpi)
endif()
