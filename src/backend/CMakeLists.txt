manychain_component(backend SOURCES cpu_backend.cpp quantiles.cpp LINK ${CMAKE_DL_LIBS})

if(MANYCHAIN_HAS_CUDA)
  # Static, so that one binary starts on machines with and without a driver.
  manychain_component(cuda SOURCES cuda_backend.cpp ${PROJECT_SOURCE_DIR}/kernels/device_kernels.cu
                      LINK CUDA::cudart_static)
  target_compile_options(manychain_cuda PRIVATE ${MANYCHAIN_NVCC_FLAGS})
  if(CMAKE_CUDA_ARCHITECTURES STREQUAL "75-virtual")
    # PTX needs a driver as new as the toolkit, so each major version gets machine code as well. It
    # all comes from the one PTX, which spares the compiler's front end a pass for each.
    # Compression takes the five from 5 MB to 1 MB.
    string(JOIN "$<COMMA>" cards sm_75 sm_80 sm_90 sm_100 sm_120)
    target_compile_options(manychain_cuda PRIVATE
      "$<$<COMPILE_LANGUAGE:CUDA>:--generate-code=arch=compute_75$<COMMA>code=[${cards}]>"
      $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
  endif()
else()
  manychain_component(cuda SOURCES no_cuda.cpp)
endif()
