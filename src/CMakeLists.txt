add_subdirectory(support)
add_subdirectory(diagnostics)
add_subdirectory(json)
add_subdirectory(text)
add_subdirectory(io)
add_subdirectory(options)
add_subdirectory(report)
add_subdirectory(backend)
add_subdirectory(target)
add_subdirectory(compiler)
add_subdirectory(model)
add_subdirectory(tuning)
add_subdirectory(search)
add_subdirectory(plan)
add_subdirectory(tuners)
add_subdirectory(verdict)
add_subdirectory(schedule)
add_subdirectory(checkpoint)
add_subdirectory(run)
add_subdirectory(jobs)
add_subdirectory(capi)
get_property(components GLOBAL PROPERTY MANYCHAIN_COMPONENTS)

# The program and the tests link the archive: it starts faster, and shows its internals.
add_library(manychain_archive STATIC EXCLUDE_FROM_ALL)
target_link_libraries(manychain_archive PUBLIC ${components})
# The same code without the layers' headers, for the program and Python.
add_library(manychain_sealed_archive INTERFACE)
target_link_libraries(manychain_sealed_archive INTERFACE $<LINK_ONLY:manychain_archive>)

# Raise this in the first change after a release that alters a public struct or signature.
set(abi_version 0.2)

function(manychain_shared_library target public_name)
  add_library(${target} SHARED ${ARGN})
  add_library(manychain::${public_name} ALIAS ${target})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${public_name} LINK_DEPENDS ${exports} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    SOVERSION ${abi_version})
endfunction()

manychain_shared_library(manychain manychain)
target_link_libraries(manychain PRIVATE ${components} INTERFACE $<BUILD_INTERFACE:Sleef::sleef>)
target_include_directories(manychain INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
include(${PROJECT_SOURCE_DIR}/cmake/manychainLanguages.cmake)
manychain_serve_languages(manychain ${PROJECT_SOURCE_DIR}/fortran)

if(MANYCHAIN_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(MANYCHAIN_MPI AND MPI_C_FOUND)
  manychain_shared_library(manychain_mpi mpi capi/mpi.cpp)
  target_link_libraries(manychain_mpi PUBLIC manychain $<BUILD_INTERFACE:MPI::MPI_C>
                                      PRIVATE manychain_layer_capi)
  # MPI's C++ bindings are obsolete, and would need one more library.
  target_compile_definitions(manychain_mpi PUBLIC MANYCHAIN_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()

if(MANYCHAIN_CLI)
  add_subdirectory(cli)
endif()
