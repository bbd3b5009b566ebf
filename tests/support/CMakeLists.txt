add_library(tickset_test_support STATIC random_graph.cc random_host.cc support.cc)
tickset_compile_options(tickset_test_support)
target_compile_options(tickset_test_support PRIVATE -O0)
target_link_libraries(tickset_test_support PUBLIC tickset::verify GTest::gmock absl::strings)
