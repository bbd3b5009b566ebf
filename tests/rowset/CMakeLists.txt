add_library(tickset_row_set_model STATIC model.cc)
tickset_compile_options(tickset_row_set_model)
# It handles millions of ranges, which is too slow with no optimisation at all.
target_compile_options(tickset_row_set_model PRIVATE -O1)
target_link_libraries(tickset_row_set_model PUBLIC tickset::rowset GTest::gtest hwy::hwy)

tickset_test(rowset
  SOURCES bitmap_test.cc builder_test.cc row_set_property_test.cc row_set_test.cc
  LIBRARIES tickset_row_set_model absl::hash)

if(TICKSET_TOOLS)
  tickset_test(rowset_tools
    SOURCES bloom_filter_test.cc roaring_test.cc
    LIBRARIES tickset::bloom tickset::roaring absl::strings tickset_row_set_model)
endif()
