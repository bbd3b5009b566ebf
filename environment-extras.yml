# What only packaging, coverage, and the tests and benchmark on Spark need.
name: tickset-extras
channels:
  - conda-forge
dependencies:
  # As in environment.yml, since the Python module that is built there is loaded here.
  - python=3.13
  - pyarrow=25
  # Spark and data frames
  - pyspark=4.1
  - openjdk=21
  - pandas
  - polars
  - pyroaring
  - pytest
  # Packages and coverage
  - patchelf
  - pyelftools
  - wheel
  - gcovr
