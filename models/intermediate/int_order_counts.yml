models:
  - name: int_order_counts
    description: >-
      Exact distinct order counts for order lines, in a form that can be added up: one row for each day, the day
      before on which those orders were seen, and cell, category, country or all. A null key stands for all. It is
      empty for order rows.
    columns:
      - name: month
        description: '{{ doc("month") }}'
      - name: category_key
        description: '{{ doc("folded_key") }}'
      - name: country_key
        description: '{{ doc("folded_key") }}'
      - name: level
        description: One of `sales_levels`, or `source`. It is null for a cell, a category, a country and all.
      - name: level_key
        description: The name at that level.
      - name: day
        description: '{{ doc("day") }}'
      - name: previous_day
        description: '{{ doc("previous_day") }}'
      - name: spanning_number
        description: '{{ doc("spanning_id") }}'
      - name: spanning_text
        description: '{{ doc("spanning_id") }}'
      - name: order_count
        description: The number of orders.
