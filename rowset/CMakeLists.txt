tickset_library(rowset
  SOURCES
    bitmap.cc
    bitmap_random_builder.cc
    internal/array_kernels.cc
    internal/block.cc
    internal/block_algebra.cc
    internal/cursor.cc
    internal/decode_kernels.cc
    internal/marked_bitmap.cc
    internal/node.cc
    internal/range_writer.cc
    internal/run_algebra.cc
    internal/sort_keys.cc
    internal/tree_algebra.cc
    internal/tree_check.cc
    internal/tree_edit.cc
    internal/tree_shift.cc
    internal/tree_union.cc
    internal/tree_writer.cc
    internal/word_kernels.cc
    key_tally.cc
    random_builder.cc
    readers.cc
    row_key.cc
    row_set.cc
    sequential_builder.cc
    shift_list.cc
    two_bit_map.cc
  PUBLIC absl::inlined_vector absl::span absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::strings hwy::hwy hwy::hwy_contrib)
# Highway compiles each of these once for every instruction set, by including it again.
set_source_files_properties(
  internal/array_kernels.cc internal/decode_kernels.cc internal/marked_bitmap.cc
  internal/word_kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TICKSET_TOOLS)
  tickset_library(roaring SOURCES roaring.cc PUBLIC tickset::rowset PRIVATE absl::strings roaring::roaring)
  tickset_library(bloom SOURCES bloom_filter.cc PUBLIC tickset::rowset PRIVATE absl::strings)
  target_include_directories(tickset_bloom SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
endif()
