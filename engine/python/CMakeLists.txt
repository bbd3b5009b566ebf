# The module is built by pip, or on request as the target tickset_python.
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND AND NOT nanobind_DIR)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(Python_FOUND)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND AND NOT SKBUILD)
  message(STATUS "The Python package is left out, as it needs Python 3.11 and nanobind")
  return()
endif()

nanobind_add_module(tickset_python NB_SUPPRESS_WARNINGS conversions.cc live_table.cc module.cc)
tickset_compile_options(tickset_python)
target_link_libraries(tickset_python PRIVATE tickset::io)
set(package_dir ${PROJECT_BINARY_DIR}/python/tickset)
set_target_properties(tickset_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH_USE_LINK_PATH ON
                                                LIBRARY_OUTPUT_DIRECTORY ${package_dir})

if(SKBUILD)
  install(TARGETS tickset_python DESTINATION tickset COMPONENT python)
  # Beside the module, so that both find the libraries that a wheel carries.
  install(TARGETS tickset_cli DESTINATION tickset/bin COMPONENT python)
  return()
endif()

# With its sources linked beside the module, the package imports from the build's python folder.
set_target_properties(tickset_python PROPERTIES EXCLUDE_FROM_ALL ON)
file(MAKE_DIRECTORY ${package_dir})
foreach(source __init__.py _cells.py _command.py _rows.py _table.py spark.py)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tickset/${source} ${package_dir}/${source} SYMBOLIC)
endforeach()
