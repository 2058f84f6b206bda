models:
  - name: int_day_history
    description: >-
      One row for each time that a day was reported with new figures. It only grows, even under
      `--full-refresh`.
    columns:
      - name: build_id
        description: '{{ doc("build_id") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: report_number
        description: 1 for the first report of the day.
      - name: total_lines
        description: '{{ doc("total_lines") }}'
      - name: gross_revenue
        description: '{{ doc("gross_revenue") }}'
      - name: discount_amount
        description: '{{ doc("discount_amount") }}'
      - name: returned_amount
        description: '{{ doc("returned_amount") }}'
      - name: net_revenue
        description: '{{ doc("net_revenue") }}'
      - name: cells_digest
        description: A hash of the day's rows in `daily_sales`.
      - name: units
        description: '{{ doc("units") }}'
      - name: cost
        description: '{{ doc("cost") }}'
      - name: gross_margin
        description: '{{ doc("gross_margin") }}'
      - name: measures
        description: The day's `sales_measures`, by name.
      - name: causes
        description: What had changed since the report before, other than files of sales.
      - name: is_restatement
        description: Whether this day, or a later one, had been reported before.
      - name: has_cells
        description: Whether `reported_sales` has the report by category and country. Early releases did not keep that.
      - name: recorded_by
        description: The build that wrote the row. It differs from `build_id` if that one died first.
