models:
  - name: int_block_counts
    description: The rows of `int_order_counts` for the orders that are counted by bitmaps.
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
        description: The last earlier day on which these orders had a sale here, in any month.
      - name: order_count
        description: The number of orders.

unit_tests:
  - name: an_order_in_a_bitmap_counts_once_at_each_grain
    description: >-
      The first order has books on three days, in two spellings and two months. The second has food on the first day
      and books on the last.
    model: int_block_counts
    overrides:
      vars: {sales_levels: []}
    given:
      - input: ref('sales_lake', 'int_block_orders')
        format: sql
        rows: |
          select 'sales' as source, cast(day as date) as day, category, 'US' as country, 0 as block, cast(orders as bit) as orders
          from (values
              ('2024-01-30', 'books', '10'), ('2024-01-30', 'Books', '10'), ('2024-01-30', 'food', '01'),
              ('2024-01-31', 'books', '10'), ('2024-02-01', 'books', '11')
          ) as bitmaps (day, category, orders)
    expect:
      format: csv
      rows: |
        category_key,country_key,day,previous_day,order_count
        books,us,2024-01-30,,1
        books,,2024-01-30,,1
        food,us,2024-01-30,,1
        food,,2024-01-30,,1
        ,us,2024-01-30,,2
        ,,2024-01-30,,2
        books,us,2024-01-31,2024-01-30,1
        books,,2024-01-31,2024-01-30,1
        ,us,2024-01-31,2024-01-30,1
        ,,2024-01-31,2024-01-30,1
        books,us,2024-02-01,2024-01-31,1
        books,,2024-02-01,2024-01-31,1
        books,us,2024-02-01,,1
        books,,2024-02-01,,1
        ,us,2024-02-01,2024-01-31,1
        ,,2024-02-01,2024-01-31,1
        ,us,2024-02-01,2024-01-30,1
        ,,2024-02-01,2024-01-30,1
