include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tickset)
install(DIRECTORY rowset aggregation engine DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tickset
        FILES_MATCHING PATTERN "*.h" PATTERN cli EXCLUDE PATTERN python EXCLUDE)
install(EXPORT tickset-targets NAMESPACE tickset:: DESTINATION ${package_dir})
configure_file(cmake/tickset-config.cmake.in tickset-config.cmake @ONLY)
write_basic_package_version_file(tickset-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tickset-config.cmake
              ${PROJECT_BINARY_DIR}/tickset-config-version.cmake DESTINATION ${package_dir})
install(FILES LICENSE README.md TYPE DOC)

if(PROJECT_IS_TOP_LEVEL AND TICKSET_TOOLS)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/CarryLibraries.cmake)
  include(CPack)
endif()
