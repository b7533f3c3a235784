# Everything that the build and the tests need, for a machine without root:
#   micromamba create -f environment.yml && micromamba activate manychain && make demo
# CUDA comes from the machine; without it the build is for the CPU.
name: manychain
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.22
  - make
  - ninja
  - pkg-config
  - cereal
  - cli11
  - eigen
  - fast_float
  - fmt
  - libboost-headers
  - libmd
  - libnetcdf
  - nlohmann_json
  - openmpi
  - rapidjson
  - sleef
  - xxhash
  # For make test
  - benchmark
  - ccache
  - clang-format
  - clang-tools
  - fortran-compiler
  - gtest
  - patchelf
  - python>=3.10
  - rapidcheck
