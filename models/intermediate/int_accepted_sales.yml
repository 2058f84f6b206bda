models:
  - name: int_accepted_sales
    description: >-
      One row for each day, spelling of a category and a country, and extra dimension, added up over the
      accepted files.
    columns:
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

unit_tests:
  - name: only_accepted_sales_and_returns_count
    model: int_accepted_sales
    overrides:
      vars: {sales_dimensions: {}}
    given:
      - input: ref('int_gate')
        format: sql
        rows: select *, date '2024-01-05' as day from (values (1, true), (2, false)) as files (file_id, is_counted)
      - input: ref('int_current_summaries')
        format: sql
        rows: |
          select *, date '2024-01-05' as day, 'US' as country, true as is_whole_order, 2 as row_count, 0.2 as discount_rate
          from (values
              (1, ' Books ', 'sale', 100, 10), (1, 'Books', 'return', -30, -3), (1, 'Books', 'filtered', 999, 0),
              (1, ' ', 'sale', 5, 0), (1, null, 'sale', 6, 0), (2, 'Books', 'sale', 999, 0)
          ) as summaries (file_id, category, status, gross_amount, discount_amount)
    expect:
      format: csv
      rows: |
        category_spelling,category_key,total_lines,gross_revenue,discount_amount,returned_amount,discount_rate_sum
        Books,books,2,100,10,27,0.2
        Unknown,unknown,4,11,0,0,0.4
