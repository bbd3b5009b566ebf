tickset_test(
  engine
  SOURCES graph_property_test.cc graph_test.cc memory_limit_test.cc
  LIBRARIES tickset_test_support)
# A program of its own, since it replaces operator new.
tickset_test(allocation SOURCES allocation_test.cc LIBRARIES tickset_test_support)

add_subdirectory(verify)
if(TICKSET_TOOLS)
  add_subdirectory(io)
  add_subdirectory(query)
  add_subdirectory(cli)
  add_subdirectory(python)
endif()
