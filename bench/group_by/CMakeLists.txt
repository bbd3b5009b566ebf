tickset_benchmark(group_by
  SOURCES agreement.cc host.cc main.cc measure.cc plain_baseline.cc report.cc tickset_routes.cc
  LIBRARIES tickset_workloads tickset::bitmaps tickset::engine tickset::io
            absl::flags_parse absl::flat_hash_map absl::str_format)
