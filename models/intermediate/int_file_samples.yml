models:
  - name: int_file_samples
    description: >-
      One row for each sampled file, counting the rows that look like further lines of one order. It reads
      nothing once `sales_row_is` is set.
    columns:
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: sampled_rows
        description: Rows with an id among the file's first 20,000.
      - name: repeated_rows
        description: Those that repeat the id, time and country of another.
