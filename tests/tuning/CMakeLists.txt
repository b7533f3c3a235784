manychain_test(tuning SOURCES climb_test.cpp component_test.cpp ladder_test.cpp mixture_fit_test.cpp)
