tickset_benchmark(soak SOURCES main.cc LIBRARIES tickset::verify absl::str_format absl::strings)
