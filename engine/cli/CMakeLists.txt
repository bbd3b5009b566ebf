add_executable(tickset_cli
  cli11.cc
  main.cc
)
tickset_compile_options(tickset_cli)
target_compile_definitions(tickset_cli PRIVATE CLI11_COMPILE TICKSET_VERSION="${PROJECT_VERSION}")
target_link_libraries(tickset_cli PRIVATE
  CLI11::CLI11
  tickset::io
)
# Parsing options takes no time, and optimising that code takes long.
set_source_files_properties(cli11.cc main.cc PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(tickset_cli PROPERTIES OUTPUT_NAME tickset INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tickset_cli)
