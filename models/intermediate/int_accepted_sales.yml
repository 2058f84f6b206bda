models:
  - name: int_accepted_sales
    description: >-
      One row for each day, spelling of a category and a country, and extra dimension, added up over the
      accepted files.
    columns:
      - name: source
        description: '{{ doc("source") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: category_spelling
        description: The category without surrounding spaces, or `Unknown`.
      - name: country_spelling
        description: The country without surrounding spaces, or `Unknown`.
      - name: category_key
        description: '{{ doc("folded_key") }}'
      - name: country_key
        description: '{{ doc("folded_key") }}'
      - name: kept_rows
        description: Sales and returns.
      - name: whole_orders
        description: Sales that are each an order of their own.
      - name: total_lines
        description: '{{ doc("total_lines") }}'
      - name: gross_revenue
        description: '{{ doc("gross_revenue") }}'
      - name: discount_amount
        description: '{{ doc("discount_amount") }}'
      - name: returned_amount
        description: '{{ doc("returned_amount") }}'
      - name: discount_rate_sum
        description: '{{ doc("discount_rate_sum") }}'
      - name: units
        description: '{{ doc("units") }}'
      - name: cost
        description: '{{ doc("cost") }}'
      - name: gross_margin
        description: '{{ doc("gross_margin") }}'

unit_tests:
  - name: sales_and_returns_are_converted_and_added_up
    model: int_accepted_sales
    overrides:
      vars: {sales_dimensions: {}, sales_measures: {}}
    given:
      - input: ref('sales_lake', 'int_accepted_cells')
        format: sql
        rows: |
          select
              *, date '2024-01-05' as day, 'US' as country, true as is_whole_order, 2 as row_count, 0.2 as discount_rate,
              'sales' as source, 'X' as currency, 'X' as cost_currency, rate as cost_rate, 1 as signed_units, 0 as rows_without_cost
          from (values
              (' Books ', true, 100, 10, 40, null), ('Books', false, -30, -3, -12, null),
              (' ', true, 5, 0, 1, 0.1234567), (null, true, 6, 0, 1, 0.1234567)
          ) as cells (category, is_sale, gross_amount, discount_amount, signed_cost, rate)
    expect:
      format: csv
      rows: |
        category_spelling,category_key,total_lines,gross_revenue,discount_amount,returned_amount,cost,gross_margin
        Books,books,2,100,10,27,28,35
        Unknown,unknown,4,1.358024,0,0,0.246913,1.111111
