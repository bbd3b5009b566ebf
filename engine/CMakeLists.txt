tickset_library(
  engine
  SOURCES graph.cc
          source_table.cc
          sources/append_table.cc
          sources/bag_table.cc
          sources/keyed_table.cc
          sources/stored_table.cc
          sources/window_tables.cc
          views/computed_view.cc
          views/filter_view.cc
  PUBLIC tickset::aggregation
  PRIVATE absl::fixed_array absl::strings)

add_subdirectory(verify)
if(TICKSET_TOOLS)
  add_subdirectory(io)
  add_subdirectory(query)
  add_subdirectory(cli)
  add_subdirectory(python)
endif()
