add_library(tickset_test_support STATIC support.cc)
tickset_compile_options(tickset_test_support)
target_compile_options(tickset_test_support PRIVATE -O0)
target_link_libraries(tickset_test_support PUBLIC tickset::verify GTest::gmock absl::strings)
