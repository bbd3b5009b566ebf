tickset_library(bitmaps
  SOURCES bitmap_functions.cc id_counts.cc id_rows.cc
  PUBLIC tickset::aggregation
  PRIVATE tickset::roaring absl::strings roaring::roaring)
