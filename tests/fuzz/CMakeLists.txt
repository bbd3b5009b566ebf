add_library(tickset_fuzz_targets STATIC group_by_targets.cc row_set_targets.cc text_targets.cc)
tickset_compile_options(tickset_fuzz_targets)
target_compile_options(tickset_fuzz_targets PRIVATE -O0)
target_link_libraries(tickset_fuzz_targets PUBLIC tickset::bitmaps tickset::io tickset::roaring
                                                  tickset_row_set_model tickset_test_support)

tickset_test(fuzz_corpus SOURCES corpus_test.cc LIBRARIES tickset_fuzz_targets)
target_compile_definitions(fuzz_corpus_test PRIVATE TICKSET_CORPUS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/corpus")

# Only Clang links it, so only the asan preset can build it.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cc)
target_link_libraries(fuzzer PRIVATE tickset_fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
