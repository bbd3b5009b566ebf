# The module is not part of the default build, and cannot load into a Python built without sanitizers.
if(NOT TARGET tickset_python OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
add_test(NAME python_build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} -t tickset_python)
set_tests_properties(python_build PROPERTIES FIXTURES_SETUP python_module RUN_SERIAL ON)

tickset_pytest(python .)
set_tests_properties(python PROPERTIES FIXTURES_REQUIRED python_module
                     ENVIRONMENT_MODIFICATION PYTHONPATH=set:${PROJECT_BINARY_DIR}/python)
