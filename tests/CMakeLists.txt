find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

# tickset_test(NAME SOURCES ... LIBRARIES ...) makes the program NAME_test and one CTest entry.
function(tickset_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  tickset_compile_options(${name}_test)
  # Tests take longer to optimise than to run.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock_main rapidcheck)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

# tickset_pytest(NAME PATH) runs the Python tests under PATH against the tickset program.
function(tickset_pytest name path)
  find_program(PYTEST pytest REQUIRED)
  add_test(NAME ${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${path}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TICKSET_BIN=$<TARGET_FILE:tickset_cli>)
endfunction()

add_subdirectory(support)
add_subdirectory(rowset)
add_subdirectory(aggregation)
add_subdirectory(engine)
if(TICKSET_TOOLS)
  add_subdirectory(fuzz)
  add_subdirectory(package)
endif()
