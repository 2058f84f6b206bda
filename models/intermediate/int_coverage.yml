models:
  - name: int_coverage
    description: One row, with the days that the sales cover. A period that reaches past them is partial.
    columns:
      - name: first_day
        description: The first day with sales.
      - name: last_day
        description: The last day with sales.
      - name: last_whole_day
        description: The last day with sales, or yesterday if that is earlier.
