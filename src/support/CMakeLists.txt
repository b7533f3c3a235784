find_library(MANYCHAIN_MD_LIBRARY NAMES libmd.a md REQUIRED)
find_path(MANYCHAIN_MD_INCLUDE sha2.h REQUIRED)
find_path(MANYCHAIN_XXHASH_INCLUDE xxhash.h REQUIRED)

manychain_component(support
  SOURCES atomic_file.cpp child_process.cpp digest.cpp file_lock.cpp janitor.cpp spawn.cpp
  LINK ${MANYCHAIN_MD_LIBRARY})
target_include_directories(manychain_support SYSTEM PRIVATE
  ${MANYCHAIN_MD_INCLUDE} ${MANYCHAIN_XXHASH_INCLUDE})

find_path(MANYCHAIN_CEREAL_INCLUDE cereal/cereal.hpp REQUIRED)
target_include_directories(manychain_layer_support SYSTEM INTERFACE ${MANYCHAIN_CEREAL_INCLUDE})
# It keeps the versions of types in a global table, and several threads may run jobs at once.
target_compile_definitions(manychain_layer_support INTERFACE CEREAL_THREAD_SAFE=1)
