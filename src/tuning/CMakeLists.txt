find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(MANYCHAIN_BOOST_INCLUDE boost/math/distributions/normal.hpp REQUIRED)

manychain_component(tuning SOURCES climb.cpp component.cpp distributions.cpp factorisation.cpp ladder.cpp mixture_fit.cpp
                    mixture_growth.cpp)
target_link_libraries(manychain_tuning PRIVATE Eigen3::Eigen)
target_include_directories(manychain_tuning SYSTEM PRIVATE ${MANYCHAIN_BOOST_INCLUDE})
target_compile_definitions(manychain_tuning PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
target_compile_options(manychain_tuning PRIVATE $<$<CONFIG:Release>:-O3>)
