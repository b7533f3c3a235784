manychain_component(compiler
  SOURCES collapse.cpp compiler.cpp cut.cpp differentiate.cpp emit.cpp graph.cpp listing.cpp
          operations.cpp rows.cpp share.cpp terms.cpp tracer.cpp
  LINK Sleef::sleef)
manychain_use_eigen_and_boost(manychain_compiler)
