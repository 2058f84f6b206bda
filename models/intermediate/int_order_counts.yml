models:
  - name: int_order_counts
    description: >-
      Exact distinct order counts for order lines, in a form that can be added up. `cell` rows count orders by
      day, category, country and previous day. The other rows are negative, and take out of a month's total
      the orders that its cells share. It is empty for order rows.
    columns:
      - name: month
        description: '{{ doc("month") }}'
      - name: level
        description: "`cell`, `all`, `category` or `country`."
      - name: category_key
        description: '{{ doc("folded_key") }}'
      - name: country_key
        description: '{{ doc("folded_key") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: previous_day
        description: The last day before, in the same month, on which these same orders had a line in this cell.
      - name: order_count
        description: The number of orders.

unit_tests:
  - name: an_order_counts_once_at_each_grain
    description: Order 1 spans two days and two categories. Order 2 spans two countries.
    model: int_order_counts
    overrides:
      vars: {sales_unique_key: []}
    given:
      - input: ref('int_gate')
        format: sql
        rows: select *, 1 as file_id, true as is_counted from (values (date '2024-01-05'), (date '2024-01-31')) as days (day)
      - input: ref('int_repeated_keys')
        format: sql
        rows: select 1 as file_id, 1 as file_row, date '2024-01-05' as day, false as is_superseded
      - input: ref('int_file_summaries')
        format: sql
        rows: |
          select *, 1 as file_id, 'sale' as status, false as is_whole_order from (values
              (1, date '2024-01-05', 'books', 'US'), (2, date '2024-01-05', 'Books', 'US'),
              (3, date '2024-01-31', 'books', 'US'), (4, date '2024-01-05', 'food', 'US'),
              (5, date '2024-01-05', 'books', 'DE')
          ) as cells (cell_id, day, category, country)
      - input: ref('int_file_rows')
        format: sql
        rows: |
          select *, 1 as file_id, cast(null as string) as order_text
          from (values (1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (2, 5)) as lines (order_number, cell_id)
    expect:
      format: csv
      rows: |
        level,category_key,country_key,day,previous_day,order_count
        cell,books,us,2024-01-05,,2
        cell,books,us,2024-01-31,2024-01-05,1
        cell,food,us,2024-01-05,,1
        cell,books,de,2024-01-05,,1
        all,,,,,-2
        category,books,,,,-1
        country,,us,,,-1
