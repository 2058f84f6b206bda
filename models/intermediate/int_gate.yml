models:
  - name: int_gate
    description: >-
      The rows of `int_file_days` that last passed every check. The marts are built from this alone, so a refused lake
      changes nothing.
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
        description: "`kept`, `filtered`, `waiting` or `rejected`."
      - name: row_count
        description: The number of rows.
      - name: net_amount
        description: Their amount after discounts.
      - name: superseded_digest
        description: A hash of which rows are superseded.
      - name: is_listed
        description: Whether the row describes the lake as it is now.
      - name: is_counted
        description: Whether the marts count it. The two differ only for frozen days.
      - name: version_id
        description: '{{ doc("version_id") }}'
      - name: rows_id
        description: The reading of the file in `int_file_rows`.
      - name: dataset
        description: '{{ doc("dataset") }}'
      - name: role
        description: '{{ doc("dataset_role") }}'
      - name: source
        description: '{{ doc("source") }}'
      - name: lookup
        description: '{{ doc("dataset_lookup") }}'
      - name: currency
        description: '{{ doc("currency") }}'
      - name: cost_currency
        description: '{{ doc("cost_currency") }}'
      - name: marts_currency
        description: The `sales_currency` that the rows were accepted under.
      - name: rate
        description: '{{ doc("rate") }}'
      - name: cost_rate
        description: Likewise for `cost_currency`.
      - name: rate_problem
        description: Why there is no usable rate.
      - name: unmatched
        description: '{{ doc("unmatched") }}'
      - name: absolute_amount
        description: Their amounts, all taken as positive.
      - name: rows_without_cost
        description: '{{ doc("row_sum") }}'
      - name: lacks_currency
        description: Whether the rows have money other than 0, and no currency for it.
      - name: mapped_fields
        description: '{{ doc("mapped_fields") }}'
