# The settings that all of our own code shares. Nothing here reaches a project that links us.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_package(Sleef REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
# Each target is one translation unit, so compiler and linter read its libraries' headers once.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_library(manychain_settings INTERFACE)
target_include_directories(manychain_settings INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(manychain_settings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-psabi -fno-math-errno>)
target_link_libraries(manychain_settings INTERFACE OpenMP::OpenMP_CXX fmt::fmt)

# An object library manychain_<name> that becomes part of the library. It belongs to the layer of
# the current folder; see Layers.cmake.
function(manychain_component name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_library(manychain_${name} OBJECT ${ARG_SOURCES})
  set_target_properties(manychain_${name} PROPERTIES UNITY_BUILD ON)
  get_filename_component(layer ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  target_link_libraries(manychain_${name} PUBLIC manychain_layer_${layer} ${ARG_LINK})
  set_property(GLOBAL APPEND PROPERTY MANYCHAIN_COMPONENTS manychain_${name})
endfunction()

# Both are headers only.
function(manychain_use_eigen_and_boost target)
  find_package(Eigen3 3.4 REQUIRED NO_MODULE)
  find_path(MANYCHAIN_BOOST_INCLUDE boost/math/distributions/normal.hpp REQUIRED)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_include_directories(${target} SYSTEM PRIVATE ${MANYCHAIN_BOOST_INCLUDE})
  target_compile_definitions(${target} PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
endfunction()
