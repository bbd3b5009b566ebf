# The package config finds the same lists again for whoever links an installed tickset.
set(TICKSET_CORE_PACKAGES absl hwy spdlog)
set(TICKSET_TOOL_PACKAGES roaring Arrow ArrowCompute Parquet simdjson)

foreach(package IN LISTS TICKSET_CORE_PACKAGES)
  find_package(${package} CONFIG REQUIRED)
endforeach()

if(TICKSET_TOOLS)
  foreach(package IN LISTS TICKSET_TOOL_PACKAGES ITEMS CLI11)
    find_package(${package} CONFIG REQUIRED)
  endforeach()
  find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
endif()
