add_executable(tickset_cli
  bitmap_command.cc
  bitmap_distinct.cc
  bitmap_roaring.cc
  bitmap_text.cc
  changes_sink.cc
  cli11.cc
  gen.cc
  main.cc
  planning.cc
  profile_report.cc
  profile_summary.cc
  profiler.cc
  replay.cc
  replay_command.cc
  replay_settings.cc
  result_sink.cc
  terminal_sinks.cc
  units.cc
)
tickset_compile_options(tickset_cli)
target_compile_definitions(tickset_cli PRIVATE CLI11_COMPILE TICKSET_VERSION="${PROJECT_VERSION}")
target_link_libraries(tickset_cli PRIVATE
  CLI11::CLI11
  spdlog::spdlog
  tickset::bloom
  tickset::io
  tickset::roaring
  tickset_workloads
)
# Parsing options takes no time, and optimising that code takes long.
set_source_files_properties(bitmap_command.cc cli11.cc gen.cc main.cc replay_command.cc
                            PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(tickset_cli PROPERTIES OUTPUT_NAME tickset INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tickset_cli)

# The page of `profile --html` becomes a string literal.
file(READ profile_page.html page)
file(CONFIGURE OUTPUT profile_page.inc CONTENT [[R"html(@page@)html"]] @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profile_page.html)
target_include_directories(tickset_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
