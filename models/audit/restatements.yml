models:
  - name: restatements
    description: >-
      One row for each build and day whose reported figures it changed, with the files behind the change.
      A new day before the newest one reported is restated from 0. `restated_sales` has each change by category and
      country, which shows sales that moved within the day.
    columns:
      - name: build_id
        description: '{{ doc("build_id") }}'
      - name: restated_at
        description: When that build started.
      - name: day
        description: '{{ doc("day") }}'
      - name: old_total_lines
        description: The day's `total_lines` before the build.
      - name: new_total_lines
        description: The day's `total_lines` after the build.
      - name: old_gross_revenue
        description: The day's `gross_revenue` before the build.
      - name: new_gross_revenue
        description: The day's `gross_revenue` after the build.
      - name: old_discount_amount
        description: The day's `discount_amount` before the build.
      - name: new_discount_amount
        description: The day's `discount_amount` after the build.
      - name: old_returned_amount
        description: The day's `returned_amount` before the build.
      - name: new_returned_amount
        description: The day's `returned_amount` after the build.
      - name: old_net_revenue
        description: The day's `net_revenue` before the build.
      - name: new_net_revenue
        description: The day's `net_revenue` after the build.
      - name: net_revenue_change
        description: New less old net revenue.
      - name: files_added
        description: The files that the build took in. In a change feed all of them, since any can correct any day; otherwise those that span this day.
      - name: files_removed
        description: Likewise, the files that it found gone or replaced.
      - name: old_units
        description: The day's `units` before the build.
      - name: new_units
        description: The day's `units` after the build.
      - name: old_cost
        description: The day's `cost` before the build.
      - name: new_cost
        description: The day's `cost` after the build.
      - name: old_gross_margin
        description: The day's `gross_margin` before the build.
      - name: new_gross_margin
        description: The day's `gross_margin` after the build.
      - name: old_measures
        description: The day's `sales_measures` before the build, by name.
      - name: new_measures
        description: Those after the build.
      - name: causes
        description: "What else had changed: settings by name, `lookup <name>`, `sales_rates` or `reread`."
