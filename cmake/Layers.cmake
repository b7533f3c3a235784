# The layers, from the bottom up. The code of a folder can include only its own headers, the
# headers of the layers that it uses and of those below them, and the installed headers.

# A path with ".." or from the root needs no include path, so a step of the build refuses those.
function(manychain_check_includes name folder)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake)
  set(stamp ${PROJECT_BINARY_DIR}/layers/${name}.checked)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.hpp ${folder}/*.cpp ${folder}/*.cu)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${script} ${files} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    COMMENT "Checking the includes of ${name}")
  add_custom_target(manychain_includes_${name} DEPENDS ${stamp})
  add_dependencies(manychain_layer_${name} manychain_includes_${name})
endfunction()

# Gives `folder` the interface target manychain_layer_<name>. Its include path is a folder of the
# build that holds one link, so no other layer can be reached through it.
function(manychain_layer folder)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  get_filename_component(name ${folder} NAME)
  set(window ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${window})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${window}/${name} SYMBOLIC)
  add_library(manychain_layer_${name} INTERFACE)
  target_include_directories(manychain_layer_${name} INTERFACE ${window})
  target_link_libraries(manychain_layer_${name} INTERFACE manychain_settings)
  manychain_check_includes(${name} ${PROJECT_SOURCE_DIR}/${folder})
  foreach(lower ${ARG_USES})
    if(NOT TARGET manychain_layer_${lower})
      message(FATAL_ERROR "The layer ${name} uses ${lower}, which is not below it")
    endif()
    target_link_libraries(manychain_layer_${name} INTERFACE manychain_layer_${lower})
  endforeach()
endfunction()

manychain_layer(kernels)
manychain_layer(src/support)
manychain_layer(src/diagnostics)
manychain_layer(src/json USES support)
manychain_layer(src/text USES json)
manychain_layer(src/io USES diagnostics support)
manychain_layer(src/options USES io)
manychain_layer(src/report USES support)
manychain_layer(src/backend USES kernels support)
manychain_layer(src/target USES backend)
manychain_layer(src/compiler)
manychain_layer(src/model USES compiler target)
manychain_layer(src/tuning USES kernels support)
manychain_layer(src/search USES target tuning)
manychain_layer(src/plan USES options target tuning)
manychain_layer(src/tuners USES plan)
manychain_layer(src/verdict USES diagnostics plan)
manychain_layer(src/schedule USES search tuners verdict)
manychain_layer(src/checkpoint USES schedule)
manychain_layer(src/run USES checkpoint)
manychain_layer(src/jobs USES run)
manychain_layer(src/capi USES run)
manychain_layer(src/cli USES options text)
