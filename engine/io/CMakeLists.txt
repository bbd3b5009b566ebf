# Arrow brings this one along.
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

tickset_library(io
  SOURCES output_file.cc printable.cc
  PUBLIC absl::statusor absl::strings absl::str_format
  PRIVATE ${UTF8PROC_LIBRARY})
