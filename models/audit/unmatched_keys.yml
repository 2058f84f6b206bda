models:
  - name: unmatched_keys
    description: >-
      One row for each lookup and file that has rows with no match in it. Such rows see nulls, or wait. Optional
      lookups and null keys are left out.
    columns:
      - name: lookup
        description: The name in `sales_lookups`.
      - name: path
        description: '{{ doc("path") }}'
      - name: row_count
        description: How many rows.
      - name: sample_keys
        description: A few of their keys.
