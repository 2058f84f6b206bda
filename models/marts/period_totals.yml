models:
  - name: period_totals
    description: >-
      One row for each week, month, quarter and year of `sales_days`, and total: of everything, of each category and
      of each country. Orders are counted once in each row. Filter on `grain` and `level` before adding rows up.
    config:
      contract: {enforced: true}
    data_tests:
      - sales_lake.unique_key:
          name: period_totals_key
          arguments: {columns: [grain, first_day, level, name]}
    columns:
      - name: grain
        data_type: string
        description: '{{ doc("grain") }}'
      - name: first_day
        data_type: date
        description: The period's first day.
      - name: level
        data_type: string
        description: '{{ doc("level") }}'
      - name: name
        data_type: string
        description: '{{ doc("level_name") }}'
      - name: last_day
        data_type: date
        description: The period's last day.
      - name: label
        data_type: string
        description: The period's name, as in `sales_days`.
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
      - name: is_partial
        data_type: boolean
        description: '{{ doc("is_partial") }}'
      - name: prior_year_net_revenue
        data_type: decimal(38, 12)
        description: '{{ doc("prior_year_net_revenue") }}'
      - name: units
        data_type: decimal(38, 12)
        description: '{{ doc("units") }}'
      - name: cost
        data_type: decimal(38, 12)
        description: '{{ doc("cost") }}'
      - name: gross_margin
        data_type: decimal(38, 12)
        description: '{{ doc("gross_margin") }}'
