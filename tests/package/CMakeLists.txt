tickset_pytest(package .)
set_property(TEST package APPEND PROPERTY ENVIRONMENT TICKSET_BUILD_DIR=${PROJECT_BINARY_DIR}
                                                      "CXXFLAGS=${CMAKE_CXX_FLAGS}")
