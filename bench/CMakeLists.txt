find_package(benchmark CONFIG REQUIRED)

add_custom_target(benchmarks)

# tickset_benchmark(NAME SOURCES ... LIBRARIES ...) makes the program that `./run bench NAME` runs.
function(tickset_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_bench EXCLUDE_FROM_ALL ${arg_SOURCES})
  tickset_compile_options(${name}_bench)
  target_link_libraries(${name}_bench PRIVATE ${arg_LIBRARIES} benchmark::benchmark)
  add_dependencies(benchmarks ${name}_bench)
endfunction()

add_subdirectory(rowset)
add_subdirectory(group_by)
add_subdirectory(soak)
