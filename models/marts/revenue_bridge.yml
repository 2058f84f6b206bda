models:
  - name: revenue_bridge
    description: >-
      Why net revenue changed. One row for each month, earlier month to compare with, and total: of everything and
      of each category. `price`, `volume`, `mix` and `assortment` lead exactly from `revenue_before` to `net_revenue`.
      They are null if a frozen day of either month lacks its units or products. It is empty without `sales_product`.
    config:
      contract: {enforced: true}
    data_tests:
      - sales_lake.unique_key:
          name: revenue_bridge_key
          arguments: {columns: [month, against, level, name]}
    columns:
      - name: month
        data_type: date
        description: '{{ doc("month") }}'
      - name: against
        data_type: string
        description: "`previous` for the month before, or `year` for the same month a year before."
      - name: level
        data_type: string
        description: "`all` or `category`."
      - name: name
        data_type: string
        description: The category, or `All`.
      - name: revenue_before
        data_type: decimal(38, 12)
        description: The net revenue of the earlier month.
      - name: price
        data_type: decimal(38, 12)
        description: '{{ doc("price") }}'
      - name: volume
        data_type: decimal(38, 12)
        description: '{{ doc("volume") }}'
      - name: mix
        data_type: decimal(38, 12)
        description: '{{ doc("mix") }}'
      - name: assortment
        data_type: decimal(38, 12)
        description: '{{ doc("assortment") }}'
      - name: net_revenue
        data_type: decimal(38, 12)
        description: '{{ doc("net_revenue") }}'
      - name: is_partial
        data_type: boolean
        description: True if either month is partial, so that unequal spans are compared.

unit_tests:
  - name: a_change_is_price_volume_mix_and_assortment
    description: >-
      The comparable products sell 10 more units, which is 40 at their average of 4. Of their further 30, price explains
      10. The whole grew by 63 and they by 70, so the other products lost 7.
    model: revenue_bridge
    overrides:
      vars: {sales_product: item}
    given:
      - input: ref('sales_lake', 'int_comparable_products')
        format: sql
        rows: |
          select
              date '2024-02-01' as month, date '2024-01-01' as month_before, unnest([null, 'food']) as category_key,
              20 as units_before, 10 as units_change, 80 as revenue_before, 70 as revenue_change, 10 as price
      - input: ref('sales_lake', 'monthly_totals')
        format: sql
        rows: |
          select * from (values (date '2024-01-01', 88), (date '2024-02-01', 151)) as months (month, net_revenue)
          cross join (values ('all', 'All'), ('category', 'Food')) as levels (level, name)
      - input: ref('sales_lake', 'int_spellings')
        format: sql
        rows: select 'category' as dimension, 'food' as folded, 'Food' as spelling
      - input: ref('sales_lake', 'int_coverage')
        format: sql
        rows: select date '2024-01-01' as first_day, date '2024-02-01' as last_day, last_day as last_whole_day
      - input: ref('sales_lake', 'int_gate')
        format: sql
        rows: select null as day
    expect:
      format: csv
      rows: |
        month,against,name,revenue_before,price,volume,mix,assortment,net_revenue,is_partial
        2024-02-01,previous,All,88,10,40,20,-7,151,true
        2024-02-01,previous,Food,88,10,40,20,-7,151,true
