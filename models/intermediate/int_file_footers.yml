models:
  - name: int_file_footers
    description: >-
      One row for each version of a data file, with what its Parquet footer says. Each footer is read once.
    columns:
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: row_count
        description: The rows in the file.
      - name: schema_id
        description: A hash of its schema.
      - name: file_columns
        description: The names and types of its columns, as JSON.
      - name: has_int96
        description: Whether it has times in the INT96 form, which are instants.
      - name: first_day
        description: The first day in its statistics, if it has any.
      - name: last_day
        description: The last day in its statistics.
      - name: only_day
        description: The day of every row, if the statistics prove that there is just one. The scan then skips the time column.
      - name: is_sampled
        description: Whether it is among the few largest of its batch, which are sampled for order lines.
