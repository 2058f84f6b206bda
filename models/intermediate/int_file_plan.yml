models:
  - name: int_file_plan
    description: >-
      One row for each data file in the lake now, with all that a `by_file` model needs to read it.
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
      - name: partition_keys
        description: The `key=value` folders of its path, decoded.
      - name: partition_day
        description: The date that those folders give.
      - name: key_types
        description: The type of each key, as JSON.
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
      - name: needs_sample
        description: Whether `int_file_samples` reads it.
      - name: needs_rows
        description: Whether `int_file_rows` reads it.
      - name: partition_name
        description: Its keys and values as one text, to find double deliveries by.
      - name: batch_key
        description: Equal for files that one query can read together.
