tickset_test(rowset
  SOURCES bitmap_test.cc builder_test.cc model.cc row_set_property_test.cc row_set_test.cc
  LIBRARIES tickset::rowset absl::hash hwy::hwy)
# The plain model handles millions of ranges, which is too slow with no optimisation at all.
set_source_files_properties(model.cc PROPERTIES COMPILE_OPTIONS -O1)

if(TICKSET_TOOLS)
  tickset_test(rowset_tools
    SOURCES bloom_filter_test.cc model.cc roaring_test.cc
    LIBRARIES tickset::bloom tickset::roaring absl::strings hwy::hwy)
endif()
