manychain_test(compiler SOURCES passes_test.cpp random_models_test.cpp)
