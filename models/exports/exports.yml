models:
  - name: exports
    description: >-
      Writes each listed mart to `sales_export` as Parquet, and to Iceberg if `sales_iceberg_catalog` is set. It runs
      last, so a failed test on any mart or audit model holds every export back. Only marts that changed are
      written. It has no table of its own.
    columns:
      - name: mart
        description: The mart.
