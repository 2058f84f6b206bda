models:
  - name: int_file_days
    description: >-
      One row for each file in the lake now, day and status. A file without rows has one row of nulls.
    columns:
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: path
        description: '{{ doc("path") }}'
      - name: kind
        description: "`data`, `ignored` or `excluded`."
      - name: size_bytes
        description: '{{ doc("size_bytes") }}'
      - name: modified_at
        description: '{{ doc("modified_at") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: status
        description: '{{ doc("row_status") }}'
      - name: outcome
        description: "`kept`, `filtered` or `rejected`."
      - name: row_count
        description: The number of rows.
      - name: net_amount
        description: Their amount after discounts.
      - name: min_currency
        description: Their first currency in sort order.
      - name: max_currency
        description: Their last currency in sort order.
      - name: cells_digest
        description: A hash of their summaries, so that any change to them reaches the marts.
      - name: superseded_digest
        description: A hash of which rows are superseded.
