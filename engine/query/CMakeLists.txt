tickset_library(query
  SOURCES
    arrow_cells.cc
    binder.cc
    casts.cc
    conform.cc
    decimals.cc
    expression.cc
    functions.cc
    logic.cc
    names.cc
    number_functions.cc
    parsed_view.cc
    plain_bitmaps.cc
    plan.cc
    source_planner.cc
    syntax.cc
    time_functions.cc
    times.cc
    tokens.cc
    used_columns.cc
    view_planner.cc
  PUBLIC tickset::engine
  PRIVATE tickset::verify tickset::bitmaps tickset::roaring absl::flat_hash_map absl::flat_hash_set absl::str_format
          absl::strings absl::time ArrowCompute::arrow_compute_shared spdlog::spdlog)
