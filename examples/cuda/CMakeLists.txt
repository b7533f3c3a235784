cmake_minimum_required(VERSION 3.22)
# The driver compiles this for any later card. CUDAARCHS=90, say, builds for one ahead of time.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  set(CMAKE_CUDA_ARCHITECTURES 75)
endif()
project(line LANGUAGES CXX CUDA)

find_package(manychain 0.1 REQUIRED)
add_executable(line line.cu)
target_link_libraries(line PRIVATE manychain::manychain)
