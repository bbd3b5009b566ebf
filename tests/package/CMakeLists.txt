# Its compile command is for the linter. The test builds it again, against the installed package.
add_library(example_host OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/host/host.cc)
target_link_libraries(example_host PRIVATE tickset::aggregation)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
tickset_pytest(package .)
set_property(TEST package APPEND PROPERTY ENVIRONMENT TICKSET_BUILD_DIR=${PROJECT_BINARY_DIR})
