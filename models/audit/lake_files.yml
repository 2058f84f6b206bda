models:
  - name: lake_files
    description: >-
      One row for each version of each file that a build has accepted, and for each ignored file. A rewritten
      file is a removed version and a current one. Rows read = kept + filtered + rejected + waiting.
    data_tests:
      - sales_lake.unique_key:
          name: lake_files_key
          arguments: {columns: [file_id, status, added_build_id]}
    columns:
      - name: path
        description: '{{ doc("path") }}'
      - name: status
        description: "`current`, `removed` or `ignored`."
      - name: size_bytes
        description: '{{ doc("size_bytes") }}'
      - name: modified_at
        description: '{{ doc("modified_at") }}'
      - name: rows_read
        description: The rows in the file.
      - name: rows_kept
        description: Its sales and returns.
      - name: rows_filtered
        description: >-
          Its rows left out by `sales_filter`, its totals and notes, the rows that count in another download, and in a change
          feed its superseded and deleting versions.
      - name: rows_rejected
        description: Its rows that could not be used. `rejected_rows` gives the reasons.
      - name: first_day
        description: The first day that it has rows for.
      - name: last_day
        description: The last day that it has rows for.
      - name: file_id
        description: '{{ doc("version_id") }}'
      - name: added_build_id
        description: The build that took this version in.
      - name: removed_build_id
        description: The build that found it gone or replaced.
      - name: rows_waiting
        description: Its rows that wait for a row of a lookup, such as their order's header.
      - name: source
        description: '{{ doc("source") }}'
