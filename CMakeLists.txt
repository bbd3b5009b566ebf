cmake_minimum_required(VERSION 3.25)
project(tickset VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "An incremental GROUP BY to embed")

option(TICKSET_TOOLS "Build the targets that need Arrow, CRoaring, xxHash, simdjson and CLI11"
       ${PROJECT_IS_TOP_LEVEL})
option(TICKSET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TICKSET_BENCHMARKS "Build the benchmarks (needs TICKSET_TOOLS)" ${TICKSET_TOOLS})
option(TICKSET_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(rowset)
add_subdirectory(aggregation)
add_subdirectory(engine)
if(TICKSET_TOOLS)
  add_subdirectory(bench/workloads)
endif()
if(TICKSET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TICKSET_BENCHMARKS)
  add_subdirectory(bench)
endif()

include(cmake/Package.cmake)
