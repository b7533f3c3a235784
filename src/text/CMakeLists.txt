# What the program and the Python package show. It is no part of the library, which never prints.
add_library(manychain_text OBJECT EXCLUDE_FROM_ALL format.cpp progress.cpp tables.cpp)
set_target_properties(manychain_text PROPERTIES UNITY_BUILD ON)
target_compile_options(manychain_text PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_libraries(manychain_text PUBLIC manychain_layer_text)
