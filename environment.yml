# The toolchain and libraries that ./run builds, tests and lints with.
name: tickset
channels:
  - conda-forge
dependencies:
  # Build
  - gxx=15.3
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  # Core libraries
  - libabseil=20260526
  - libhwy=1.4
  - spdlog=1.17
  # Optional targets
  - croaring=4.7
  - xxhash=0.8
  - libarrow=25
  - libarrow-compute=25
  - libparquet=25
  - simdjson=4.6
  - cli11=2.7
  - nanobind=2.12
  # Tests and benchmarks
  - gtest=1.17
  - gmock=1.17
  - rapidcheck=2023.4.13
  - benchmark=1.9
  - python=3.13
  - pytest
  - pyarrow-core=25
  - python-duckdb
  - pyroaring
  # Lint; clang-tools needs the clang of its own major version
  - clang-tools=22
  - clang=22
  - ruff
  - mypy
  - shellcheck
