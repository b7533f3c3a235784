manychain_test(checkpoint SOURCES checkpoint_test.cpp)
