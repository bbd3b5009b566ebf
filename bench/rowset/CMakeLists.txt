tickset_benchmark(builder
  SOURCES builder_bench.cc timings.cc
  LIBRARIES tickset::rowset absl::str_format roaring::roaring)

tickset_benchmark(rowset
  SOURCES data_sets.cc rowset_bench.cc timings.cc
  LIBRARIES tickset::rowset absl::str_format roaring::roaring Parquet::parquet_shared)
