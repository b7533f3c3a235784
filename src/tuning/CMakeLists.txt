manychain_component(tuning SOURCES climb.cpp component.cpp distributions.cpp factorisation.cpp ladder.cpp
                    mixture_fit.cpp mixture_growth.cpp modes.cpp)
manychain_use_eigen_and_boost(manychain_tuning)
target_compile_options(manychain_tuning PRIVATE $<$<CONFIG:Release>:-O3>)
