# What only the integration tests and the Spark benchmark need, beside the main environment.
name: tickset-integration
channels:
  - conda-forge
dependencies:
  # These two are the main environment's, whose Python module is loaded here.
  - python=3.13
  - pyarrow=25
  - pyspark=4.1
  - openjdk=21
  - pandas
  - polars
  - pyroaring
  - pytest
  - auditwheel
  - patchelf
