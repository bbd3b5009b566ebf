# Headers sit beside their sources, and links give them the tickset/ prefix that they install under.
set(TICKSET_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${TICKSET_INCLUDE_DIR}/tickset)
foreach(folder rowset aggregation engine tests bench)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${TICKSET_INCLUDE_DIR}/tickset/${folder} SYMBOLIC)
endforeach()

function(tickset_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${TICKSET_INCLUDE_DIR}>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # Most of a file's compile time goes on its headers, so files are compiled several at a time.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 11)
  # Fused multiply-adds would make results depend on the CPU.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           -ffp-contract=off $<$<BOOL:${TICKSET_WERROR}>:-Werror>)
endfunction()

# tickset_library(NAME SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...]) makes tickset::NAME.
function(tickset_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(tickset_${name} STATIC ${arg_SOURCES})
  add_library(tickset::${name} ALIAS tickset_${name})
  set_target_properties(tickset_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  tickset_compile_options(tickset_${name})
  target_compile_options(tickset_${name} PRIVATE -fno-semantic-interposition)
  target_link_libraries(tickset_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  install(TARGETS tickset_${name} EXPORT tickset-targets)
endfunction()
