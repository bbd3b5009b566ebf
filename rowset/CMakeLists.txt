tickset_library(rowset
  SOURCES
    bitmap_random_builder.cc
    internal/array_kernels.cc
    internal/block.cc
    internal/block_algebra.cc
    internal/cursor.cc
    internal/node.cc
    internal/range_writer.cc
    internal/tree_algebra.cc
    internal/tree_writer.cc
    internal/word_kernels.cc
    random_builder.cc
    readers.cc
    row_key.cc
    row_set.cc
    sequential_builder.cc
    shift_list.cc
  PUBLIC absl::inlined_vector absl::span absl::status absl::statusor
  PRIVATE absl::strings hwy::hwy hwy::hwy_contrib)

if(TICKSET_TOOLS)
  tickset_library(roaring SOURCES roaring.cc PUBLIC tickset::rowset PRIVATE absl::strings roaring::roaring)
endif()
