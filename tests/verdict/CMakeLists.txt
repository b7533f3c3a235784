manychain_test(verdict SOURCES reducer_test.cpp rules_test.cpp)
