manychain_test(search SOURCES mode_search_test.cpp)
