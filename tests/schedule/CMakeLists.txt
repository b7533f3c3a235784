manychain_test(schedule SOURCES rounds_test.cpp tuners_test.cpp)
