manychain_component(run
  SOURCES chain_store.cpp device_choice.cpp part.cpp ranks.cpp readout.cpp
          session.cpp wave.cpp witness.cpp)
