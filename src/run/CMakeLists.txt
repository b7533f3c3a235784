manychain_component(run
  SOURCES chain_store.cpp device_choice.cpp evaluate.cpp inspection.cpp part.cpp
          ranks.cpp readout.cpp refresh.cpp session.cpp wave.cpp witness.cpp)
