manychain_test(compiler SOURCES limit_test.cpp passes_test.cpp random_models_test.cpp)
