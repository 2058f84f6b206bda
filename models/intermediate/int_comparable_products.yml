models:
  - name: int_comparable_products
    description: >-
      One row for each month, earlier month and category, with the sums of the products that have positive units in
      both months.
    columns:
      - name: month
        description: '{{ doc("month") }}'
      - name: month_before
        description: The month before, or the same month a year before.
      - name: category_key
        description: The folded category, or null for all of them.
      - name: units_before
        description: Their units in the earlier month.
      - name: units_change
        description: Their units in this month, less those.
      - name: revenue_before
        description: Their net revenue in the earlier month.
      - name: revenue_change
        description: Their net revenue in this month, less that.
      - name: price
        description: '{{ doc("price") }}'

unit_tests:
  - name: products_with_units_in_both_months_are_compared
    description: >-
      Tea goes from 10 at 2 to 10 at 3. Cake goes from 10 to 20 at 6, and moves to another category. Jam is new, and pie
      is only returned.
    model: int_comparable_products
    overrides:
      vars: {sales_product: item}
    given:
      - input: ref('sales_lake', 'int_accepted_sales')
        format: sql
        rows: |
          select *, 1 as total_lines, 0 as discount_amount from (values
              (date '2024-01-01', 'food', 'tea', 10, 20, 0), (date '2024-02-01', 'food', 'tea', 10, 30, 0),
              (date '2024-01-01', 'food', 'cake', 10, 60, 0), (date '2024-02-01', 'gifts', 'cake', 20, 120, 0),
              (date '2024-01-01', 'food', 'pie', 2, 8, 0), (date '2024-02-01', 'food', 'pie', -1, 0, 4),
              (date '2024-02-01', 'food', 'jam', 1, 5, 0)
          ) as sales (day, category_key, dimension_item, units, gross_revenue, returned_amount)
    expect:
      format: csv
      rows: |
        month,month_before,category_key,units_before,units_change,revenue_before,revenue_change,price
        2024-02-01,2024-01-01,,20,10,80,70,10
        2024-02-01,2024-01-01,food,10,0,20,10,10
