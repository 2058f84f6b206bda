models:
  - name: int_row_counts
    description: The rows of `int_order_counts` for the orders that are counted by their rows.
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

unit_tests:
  - name: an_order_counts_once_at_each_grain
    description: Order 1 spans two days and two categories. Order 2 also has lines in another month. Bitmaps count order 5000.
    model: int_row_counts
    overrides:
      vars: {sales_levels: []}
    given:
      - input: ref('sales_lake', 'int_spanning_orders')
        format: sql
        rows: select 2 as order_number
      - input: ref('sales_lake', 'int_order_blocks')
        format: sql
        rows: select 'sales' as source, 1 as block
      - input: ref('sales_lake', 'int_accepted_places')
        format: sql
        rows: |
          select *, 1 as country_number, 'us' as country_key
          from (values (1, 'books'), (2, 'food')) as places (category_number, category_key)
      - input: ref('sales_lake', 'int_accepted_rows')
        format: sql
        rows: |
          select
              *, date '2024-01-01' as month, 1 as country_number, true as is_sale, false as is_whole_order,
              'sales' as source, false as has_blocks, true as is_numbered, cast(null as string) as order_text
          from (values (1, 1, 1), (1, 1, 1), (1, 2, 1073741824), (2, 1, 1), (5000, 1, 1))
              as lines (order_number, category_number, day_bit)
    expect:
      format: csv
      rows: |
        category_key,country_key,day,previous_day,spanning_number,order_count
        books,us,2024-01-01,,,1
        books,,2024-01-01,,,1
        food,us,2024-01-31,,,1
        food,,2024-01-31,,,1
        ,us,2024-01-01,,,1
        ,,2024-01-01,,,1
        ,us,2024-01-31,2024-01-01,,1
        ,,2024-01-31,2024-01-01,,1
        books,us,2024-01-01,,2,1
        books,,2024-01-01,,2,1
        ,us,2024-01-01,,2,1
        ,,2024-01-01,,2,1
