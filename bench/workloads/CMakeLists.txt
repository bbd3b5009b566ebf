# `tickset gen` links this too, so it is built even where the benchmarks are not.
add_library(tickset_workloads STATIC catalog.cc generator.cc row_cells.cc)
tickset_compile_options(tickset_workloads)
target_link_libraries(tickset_workloads PUBLIC tickset::aggregation)
