manychain_component(checkpoint SOURCES checkpoint.cpp version_1.cpp)
