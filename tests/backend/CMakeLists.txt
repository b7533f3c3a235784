# These objects serve ../emulated_cuda too; only functors.cu is built for each program.
add_library(backend_tests OBJECT reference_test.cpp moves_test.cpp mixture_test.cpp features_test.cpp
                                 compiled_test.cpp limits_test.cpp tails_test.cpp)
set_target_properties(backend_tests PROPERTIES UNITY_BUILD ON)
target_compile_options(backend_tests PRIVATE -O1)
target_include_directories(backend_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(backend_tests PUBLIC manychain_archive reference_sampler GTest::gtest)

manychain_test(backend SOURCES functors.cu LINK backend_tests)
if(MANYCHAIN_HAS_CUDA)
  # PTX alone, which any card from sm_75 on can run.
  set_target_properties(test_backend PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  target_compile_options(test_backend PRIVATE ${MANYCHAIN_NVCC_FLAGS}
    --Werror=all-warnings -Xcompiler=-O1,-Wall,-Wextra,-Werror,-Wno-psabi)
else()
  set_source_files_properties(functors.cu PROPERTIES LANGUAGE CXX)
endif()
