tickset_library(verify
  SOURCES exact_number.cc live_rows.cc plain_aggregates.cc recompute.cc value_order.cc verifier.cc
  PUBLIC tickset::engine
  PRIVATE absl::strings)
