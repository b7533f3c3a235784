manychain_test(options SOURCES options_test.cpp)
