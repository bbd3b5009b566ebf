add_executable(tickset_cli
  bitmap_distinct.cc
  bitmap_roaring.cc
  bitmap_text.cc
  changes_sink.cc
  planning.cc
  profile_report.cc
  profile_summary.cc
  profiler.cc
  replay.cc
  replay_settings.cc
  result_sink.cc
  terminal_sinks.cc
  units.cc
)
tickset_compile_options(tickset_cli)
target_link_libraries(tickset_cli PRIVATE
  spdlog::spdlog
  tickset::bloom
  tickset::io
  tickset::roaring
  tickset_options
  tickset_workloads
)

# Parsing options takes no time, and optimising that code takes long.
add_library(tickset_options OBJECT bitmap_command.cc gen.cc main.cc replay_command.cc)
tickset_compile_options(tickset_options)
target_compile_options(tickset_options PRIVATE -O0)
target_compile_definitions(tickset_options PRIVATE TICKSET_VERSION="${PROJECT_VERSION}")
target_link_libraries(tickset_options PRIVATE CLI11::CLI11 tickset::io tickset_workloads)

set_target_properties(tickset_cli PROPERTIES OUTPUT_NAME tickset INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tickset_cli)

# The page of `profile --html` becomes a string literal.
file(READ profile_page.html page)
file(CONFIGURE OUTPUT profile_page.inc CONTENT [[R"html(@page@)html"]] @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profile_page.html)
target_include_directories(tickset_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
