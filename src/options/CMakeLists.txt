manychain_component(options SOURCES member.cpp options.cpp table.cpp)
