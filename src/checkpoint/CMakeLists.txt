manychain_component(checkpoint SOURCES checkpoint.cpp resume.cpp version_1.cpp version_1_groups.cpp)
