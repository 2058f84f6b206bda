models:
  - name: stg_files
    description: >-
      One row for each file of the sales, the lookups, the rates and the targets now, with its current readings.
    columns:
      - name: version_id
        description: '{{ doc("version_id") }}'
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: rows_id
        description: The reading in `int_file_rows`.
      - name: sample_id
        description: The reading in `int_file_samples`.
      - name: dataset
        description: '{{ doc("dataset") }}'
      - name: role
        description: '{{ doc("dataset_role") }}'
      - name: source
        description: '{{ doc("source") }}'
      - name: lookup
        description: '{{ doc("dataset_lookup") }}'
      - name: path
        description: '{{ doc("path") }}'
      - name: kind
        description: "`data`, `ignored` or `excluded`."
      - name: size_bytes
        description: '{{ doc("size_bytes") }}'
      - name: modified_at
        description: '{{ doc("modified_at") }}'
      - name: is_committed
        description: Whether a Delta or Iceberg log lists it.
      - name: row_count
        description: The rows that its footer states.
