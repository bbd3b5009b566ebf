tickset_test(
  aggregation
  SOURCES group_by_property_test.cc
  LIBRARIES tickset_test_support)
