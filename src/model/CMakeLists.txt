manychain_component(model
  SOURCES cache.cpp cuda_toolkit.cpp declarations.cpp describe.cpp domain_errors.cpp domains.cpp
          gpu_compiler.cpp host_compiler.cpp kernel_source.cpp messages.cpp model_code.cpp
          model_target.cpp names.cpp programs.cpp rehearsal.cpp settings.cpp syntax_slips.cpp
          tokens.cpp variable_slips.cpp
          checked_text.cpp portable_text.cpp uncalled_likelihood.cpp watched_text.cpp
  LINK Sleef::sleef ${CMAKE_DL_LIBS})

if(MANYCHAIN_HAS_CUDA)
  get_filename_component(cuda_root ${CUDAToolkit_BIN_DIR} DIRECTORY)
  target_compile_definitions(manychain_model PRIVATE MANYCHAIN_CUDA_ROOT="${cuda_root}")
  target_include_directories(manychain_model SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

# The library carries the headers that model files are compiled with, so it needs no files.
set(base ${PROJECT_SOURCE_DIR}/include)
file(GLOB headers CONFIGURE_DEPENDS ${base}/manychain/detail/*/*)
manychain_embed(manychain_model model_headers BASE ${base} FILES ${headers})
