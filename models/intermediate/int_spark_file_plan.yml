models:
  - name: int_spark_file_plan
    description: >-
      What `int_file_plan` is on DuckDB, for the Spark target: one row for each data file, with its partition
      keys, and a `batch_key` that files with one schema share.
