# Arrow brings both of these along.
find_package(Iconv REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

tickset_library(io
  SOURCES
    # Bytes and records
    byte_source.cc
    format.cc
    log_file.cc
    text_input.cc
    # Input formats
    columnar_file.cc
    csv_file.cc
    csv_records.cc
    debezium_rows.cc
    debezium_values.cc
    json_file.cc
    json_record.cc
    json_rows.cc
    # Types
    number_text.cc
    reading.cc
    time_text.cc
    type_guess.cc
    # Lines and ticks
    line_builder.cc
    log_chunk.cc
    log_reader.cc
    op_names.cc
    tick_cutter.cc
    # Output
    aligned_table.cc
    cell_text.cc
    columnar_writer.cc
    output_file.cc
    printable.cc
    result_rows.cc
    table_writer.cc
    text_writers.cc
  PUBLIC tickset::query absl::flat_hash_map absl::flat_hash_set absl::str_format absl::time
  PRIVATE Arrow::arrow_shared Parquet::parquet_shared simdjson::simdjson fmt::fmt hwy::hwy_contrib
          ${Iconv_LIBRARIES} ${UTF8PROC_LIBRARY})
