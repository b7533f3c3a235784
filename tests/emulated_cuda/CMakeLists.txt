# The tests of ../backend again, with the CUDA back end and its kernels built as C++ under
# sanitizers. Their symbols come first, so the archive's own CUDA code is never linked.
if(NOT MANYCHAIN_HAS_CUDA)
  add_test(NAME emulated_cuda COMMAND ${CMAKE_COMMAND} -E echo "Skipped\nit needs the CUDA toolkit")
  set_tests_properties(emulated_cuda PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()

set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
# Checks that the address sanitizer repeats, and that treble the time to compile a kernel.
set(kernel_flags -Og -fno-sanitize=null,pointer-overflow,object-size,alignment,vptr
    -fno-sanitize-address-use-after-scope -DMANYCHAIN_CONTRACTS
    -include ${CMAKE_CURRENT_SOURCE_DIR}/device.hpp)
set(kernel_sources back_end.cu ../backend/functors.cu)

manychain_test(emulated_cuda SOURCES runtime.cpp first_contact_test.cpp planted_bugs_test.cpp
               ${kernel_sources} LINK backend_tests)
set_source_files_properties(${kernel_sources} PROPERTIES
  LANGUAGE CXX COMPILE_OPTIONS "${kernel_flags}")
target_compile_options(test_emulated_cuda PRIVATE ${sanitize})
target_link_options(test_emulated_cuda PRIVATE ${sanitize})
target_include_directories(test_emulated_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}/cccl)
set_target_properties(test_emulated_cuda PROPERTIES ENABLE_EXPORTS ON)

list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
set(compiler ${CMAKE_CXX_COMPILER} -std=c++20 -shared -fPIC -Wno-psabi ${sanitize} ${kernel_flags}
    -isystem ${cuda_headers} -isystem ${cuda_headers}/cccl)
list(JOIN compiler "' '" compiler)
target_compile_definitions(test_emulated_cuda PRIVATE
  THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP "MANYCHAIN_MODULE_COMPILER=\"'${compiler}'\"")
