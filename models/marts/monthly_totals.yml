models:
  - name: monthly_totals
    description: >-
      One row for each month and total: of everything, of each category and of each country. Orders are
      counted once in each total. Filter on `level` before adding rows up.
    config:
      contract: {enforced: true}
    data_tests:
      - sales_lake.unique_key:
          name: monthly_totals_key
          arguments: {columns: [month, level, name]}
    columns:
      - name: month
        data_type: date
        description: '{{ doc("month") }}'
      - name: level
        data_type: string
        description: "`all`, `category` or `country`."
      - name: name
        data_type: string
        description: '{{ doc("level_name") }}'
      - name: total_orders
        data_type: bigint
        description: '{{ doc("total_orders") }}'
      - name: total_lines
        data_type: bigint
        description: '{{ doc("total_lines") }}'
      - name: gross_revenue
        data_type: decimal(38, 12)
        description: '{{ doc("gross_revenue") }}'
      - name: discount_amount
        data_type: decimal(38, 12)
        description: '{{ doc("discount_amount") }}'
      - name: returned_amount
        data_type: decimal(38, 12)
        description: '{{ doc("returned_amount") }}'
      - name: net_revenue
        data_type: decimal(38, 12)
        description: '{{ doc("net_revenue") }}'
      - name: discount_rate_sum
        data_type: decimal(38, 12)
        description: '{{ doc("discount_rate_sum") }}'
      - name: avg_discount
        data_type: double
        description: '{{ doc("avg_discount") }}'
      - name: avg_order_value
        data_type: double
        description: '{{ doc("avg_order_value") }}'
      - name: month_over_month_growth
        data_type: double
        description: '{{ doc("month_over_month_growth") }}'
      - name: year_over_year_growth
        data_type: double
        description: '{{ doc("year_over_year_growth") }}'
      - name: is_partial_month
        data_type: boolean
        description: '{{ doc("is_partial_month") }}'
      - name: units
        data_type: decimal(38, 12)
        description: '{{ doc("units") }}'
      - name: cost
        data_type: decimal(38, 12)
        description: '{{ doc("cost") }}'
      - name: gross_margin
        data_type: decimal(38, 12)
        description: '{{ doc("gross_margin") }}'

unit_tests:
  - name: totals_grow_on_calendar_months
    description: February has no sales, so March has no month before. January's order goes on for a second day.
    model: monthly_totals
    given:
      - input: ref('sales_lake', 'int_spellings')
        format: sql
        rows: select 'category' as dimension, 'books' as folded, 'Books' as spelling
      - input: ref('sales_lake', 'int_coverage')
        format: sql
        rows: select date '2020-01-01' as first_day, date '2021-01-30' as last_whole_day
      - input: ref('sales_lake', 'int_daily_totals')
        format: sql
        rows: |
          select
              *, 'category' as level, 'books' as name_key, 1 as order_count, 1 as total_lines, 0 as returned_amount,
              0 as discount_rate_sum, 0 as units, 0 as cost, 0 as gross_margin
          from (values
              (date '2020-01-01', null, 60, 10), (date '2020-01-02', date '2020-01-01', 50, 0),
              (date '2020-03-01', null, 40, 0), (date '2020-04-01', null, 50, 0), (date '2021-01-30', null, 150, 0)
          ) as days (day, previous_day, gross_revenue, discount_amount)
    expect:
      format: csv
      rows: |
        month,name,total_orders,avg_order_value,month_over_month_growth,year_over_year_growth,is_partial_month
        2020-01-01,Books,1,100,,,false
        2020-03-01,Books,1,40,,,false
        2020-04-01,Books,1,50,0.25,,false
        2021-01-01,Books,1,150,,0.5,true
