find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# With PYTHONPATH=<build>/python, the package runs from the build folder.
set(package ${CMAKE_CURRENT_BINARY_DIR}/manychain)
file(MAKE_DIRECTORY ${package})
file(GLOB package_files CONFIGURE_DEPENDS manychain/*.py manychain/*.pyi manychain/py.typed)
foreach(file ${package_files})
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

nanobind_add_module(manychain_python NB_SUPPRESS_WARNINGS NOMINSIZE core.cpp)
set_target_properties(manychain_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
# Nothing here is hot, so it is compiled quickly.
target_compile_options(manychain_python PRIVATE $<$<CONFIG:Release>:-Og>)
target_compile_options(nanobind-static PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_options(manychain_python PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
target_link_libraries(manychain_python PRIVATE manychain_text manychain_sealed_archive)

if(SKBUILD)
  install(TARGETS manychain_python DESTINATION manychain COMPONENT python)
  add_custom_target(manychain_wheel)
  add_dependencies(manychain_wheel manychain_python)
  if(TARGET manychain_cli)
    add_dependencies(manychain_wheel manychain_cli)
    install(TARGETS manychain_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  endif()
  if(TARGET manychain_launch_mpi)
    install(TARGETS manychain_launch_mpi DESTINATION ${SKBUILD_DATA_DIR}/${CMAKE_INSTALL_LIBDIR}
            COMPONENT python)
  endif()
endif()
