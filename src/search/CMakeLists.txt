manychain_component(search SOURCES ascent.cpp atlas.cpp leads.cpp mode_search.cpp peak_fit.cpp scan.cpp
                    terrain.cpp)
manychain_use_eigen_and_boost(manychain_search)
# In a unity build, g++ takes the frame of each coroutine for a type of a header.
target_compile_options(manychain_search PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
