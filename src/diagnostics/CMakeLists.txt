find_package(Boost REQUIRED)
manychain_component(diagnostics
  SOURCES autocovariance.cpp chains.cpp copies.cpp diagnose.cpp ess.cpp pareto.cpp ranks.cpp
  LINK Boost::headers)
