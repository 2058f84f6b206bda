models:
  - name: sales_lines
    description: >-
      One row for each row that the marts count, to build on. On frozen days it has the rows that the lake has now.
      It is a view that reads the files when queried. It also has a column for each of `sales_dimensions` and `sales_measures`.
    columns:
      - name: day
        description: '{{ doc("day") }}'
      - name: category
        description: '{{ doc("category") }}'
      - name: country
        description: '{{ doc("country") }}'
      - name: order_date
        description: The mapped time.
      - name: order_id
        description: The order's id, as text.
      - name: customer_id
        description: The customer's id, as text.
      - name: currency
        description: The currency that the row came in. Its money is in `sales_currency`, where that is set.
      - name: total_lines
        description: 1 for a sale, and 0 for a return.
      - name: gross_revenue
        description: '{{ doc("gross_revenue") }}'
      - name: discount_amount
        description: '{{ doc("discount_amount") }}'
      - name: returned_amount
        description: '{{ doc("returned_amount") }}'
      - name: net_revenue
        description: '{{ doc("net_revenue") }}'
      - name: discount_rate_sum
        description: '{{ doc("discount_rate_sum") }}'
      - name: units
        description: '{{ doc("units") }}'
      - name: cost
        description: '{{ doc("cost") }}'
      - name: gross_margin
        description: '{{ doc("gross_margin") }}'
      - name: path
        description: '{{ doc("path") }}'
      - name: file_row
        description: The row's position in its file, from 0.
      - name: is_frozen
        description: Whether the day is frozen, so that the marts may have other rows for it.
