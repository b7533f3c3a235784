manychain_test(toolkit SOURCES toolkit_test.cpp)
