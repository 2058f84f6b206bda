models:
  - name: exports
    description: >-
      One row for each mart that is written to `sales_export` as Parquet. It runs last, so only marts whose
      tests passed are written, and only those that changed.
    columns:
      - name: mart
        description: The mart.
      - name: row_count
        description: Its rows.
      - name: digest
        description: A hash of its rows and types.
      - name: location
        description: The Parquet file.
      - name: size_bytes
        description: '{{ doc("size_bytes") }}'
      - name: modified_at
        description: '{{ doc("modified_at") }}'
