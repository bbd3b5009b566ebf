tickset_library(
  aggregation
  SOURCES aggregate_builder.cc
          executor.cc
          group_by.cc
          memory_limit.cc
          state_codec.cc
          ticking_table.cc
          column/arrow_column.cc
          column/arrow_export.cc
          column/arrow_import.cc
          column/batch.cc
          column/column_buffer.cc
          column/column_source.cc
          column/data_type.cc
          column/sort_key.cc
          column/value.cc
          exact/exact_number.cc
          exact/exact_sum.cc
          exact/rounding.cc
          functions/counts.cc
          functions/function_table.cc
          functions/positions.cc
          functions/quantiles.cc
          functions/sums.cc
          functions/values.cc
          operator/chunk_folder.cc
          operator/chunk_inputs.cc
          operator/crew.cc
          operator/error_ledger.cc
          operator/folder.cc
          operator/groups.cc
          operator/partial_states.cc
          operator/result_column.cc
          operator/selection.cc
          operator/source_rows.cc
          operator/tally.cc
          operator/tick_log.cc
          storage/hash_index.cc
          storage/key_index.cc
          storage/page_pool.cc
          storage/record_layout.cc
          storage/record_store.cc
          storage/slot_caches.cc
          storage/slot_table.cc
          storage/stored_column.cc
  PUBLIC tickset::rowset absl::function_ref absl::span absl::statusor
  PRIVATE absl::fixed_array absl::flat_hash_map absl::flat_hash_set absl::hash absl::inlined_vector
          absl::int128 absl::str_format absl::strings absl::time spdlog::spdlog)

if(TICKSET_TOOLS)
  add_subdirectory(bitmaps)
endif()
