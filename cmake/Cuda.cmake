# Sets MANYCHAIN_HAS_CUDA. Model files are compiled for the card at hand; only the few kernels of
# kernels/device_kernels.cu are built here.
set(MANYCHAIN_HAS_CUDA OFF)
if(MANYCHAIN_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    if(NOT CMAKE_CUDA_COMPILER)
      set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
    endif()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
      set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
    endif()
    set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
    enable_language(CUDA)
    set(MANYCHAIN_HAS_CUDA ON)
  else()
    message(STATUS "manychain: no CUDA toolkit of version 12.8 or later; building for the CPU")
  endif()
endif()

# CMake before 3.25.2 does not know C++20 for nvcc.
set(MANYCHAIN_NVCC_FLAGS
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--Werror=cross-execution-space-call>")
