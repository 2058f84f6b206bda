models:
  - name: stg_files
    description: >-
      One row for each file below `sales_source` now. It stops the build for a missing or empty source, for
      data that is not Parquet, and for Delta, Iceberg and Hudi tables.
    data_tests:
      - sales_lake.unique_key:
          name: stg_files_key
          arguments: {columns: [file_id]}
    columns:
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: path
        description: '{{ doc("path") }}'
      - name: location
        description: The absolute path or URL.
      - name: size_bytes
        description: '{{ doc("size_bytes") }}'
      - name: modified_at
        description: '{{ doc("modified_at") }}'
      - name: kind
        description: "`data`, `ignored` or `excluded`."
      - name: logic
        description: A fingerprint of the settings and SQL that summarise a file.
      - name: build_id
        description: '{{ doc("build_id") }}'
      - name: batch_key
        description: Constant, since one query can read any footers.
