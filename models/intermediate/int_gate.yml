models:
  - name: int_gate
    description: >-
      One row for each accepted file, day and status. The marts are built from this alone, and it fails on any
      row of `int_refusals`, so a refused lake changes nothing. Days before `sales_freeze_before` keep the
      rows that they had.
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
      - name: is_listed
        description: Whether the row describes the lake as it is now.
      - name: is_counted
        description: Whether the marts count it. The two differ only for frozen days.
