# The core's functions are built for three vector widths and for duals, and checked by one set of
# tests.
set(flags_native -march=native)
set(flags_baseline "")
set(flags_dual -DWITH_DUALS)
set(flags_wide -DMANYCHAIN_VECTOR_BYTES=64)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(flags_native -mcpu=native)
endif()

foreach(width native baseline wide dual)
  add_library(core_${width} OBJECT flavours.cpp)
  target_link_libraries(core_${width} PRIVATE manychain_settings)
  target_compile_definitions(core_${width} PRIVATE ADD_FLAVOURS=add_${width}_flavours)
  target_compile_options(core_${width} PRIVATE -O1 -ffp-contract=fast ${flags_${width}})
endforeach()
# As in a kernel; below -O2 no multiplication is fused to a sum.
target_compile_options(core_native PRIVATE -O2)
target_compile_definitions(core_native PRIVATE WITH_SCALARS)
set_target_properties(core_baseline core_wide core_dual PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

manychain_test(core
  SOURCES primitives_test.cpp functions_test.cpp densities_test.cpp extremes_test.cpp
          constraints_test.cpp constraint_facts_test.cpp algebra_test.cpp random_test.cpp quantiles_test.cpp
  LINK core_native core_baseline core_wide core_dual reference_sampler rapidcheck)

if(MANYCHAIN_HAS_CUDA)
  add_library(core_device OBJECT duals_on_device.cu)
  target_link_libraries(core_device PRIVATE manychain_settings)
  target_compile_options(core_device PRIVATE ${MANYCHAIN_NVCC_FLAGS})
  add_dependencies(test_core core_device)
else()
  message(STATUS "manychain: without CUDA, the tests do not compile duals for a GPU")
endif()
