tickset_test(
  aggregation
  SOURCES column_test.cc group_by_property_test.cc group_by_test.cc partial_state_test.cc storage_test.cc
  LIBRARIES tickset_test_support spdlog::spdlog)
