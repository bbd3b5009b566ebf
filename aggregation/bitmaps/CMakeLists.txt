tickset_library(bitmaps
  SOURCES bitmap_functions.cc id_counts.cc
  PUBLIC tickset::aggregation
  PRIVATE tickset::roaring absl::strings)
