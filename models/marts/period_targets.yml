models:
  - name: period_targets
    description: >-
      One row for each period, level and name that has a target, beside its net revenue. Targets add up to the level
      `all`, and to the longer periods that are made of theirs. It is empty without `sales_targets`.
    config:
      contract: {enforced: true}
    data_tests:
      - sales_lake.unique_key:
          name: period_targets_key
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
      - name: target
        data_type: decimal(38, 12)
        description: '{{ doc("target") }}'
      - name: net_revenue
        data_type: decimal(38, 12)
        description: That of `period_totals`, or 0 with no sales.
      - name: variance
        data_type: decimal(38, 12)
        description: '{{ doc("variance") }}'
      - name: attainment
        data_type: double
        description: '{{ doc("attainment") }}'
      - name: is_partial
        data_type: boolean
        description: '{{ doc("is_partial") }}'

unit_tests:
  - name: targets_add_up_to_all_and_to_longer_periods
    description: Books have two rows in two spellings. Toys have no sales. Sales with no target are in `all` too.
    model: period_targets
    given:
      - input: source('state', 'targets')
        format: sql
        rows: |
          select *, date '2024-01-15' as day, 'month' as grain, 'category' as level
          from (values ('books', 30), (' BOOKS', 50), ('Toys', 0)) as targets (name, amount)
      - input: ref('sales_lake', 'int_periods')
        format: sql
        rows: |
          select *, date '2024-01-15' as day, grain = 'week' as is_made_of_weeks from (values
              ('week', date '2024-01-15', date '2024-01-21'),
              ('month', date '2024-01-01', date '2024-01-31'),
              ('quarter', date '2024-01-01', date '2024-03-31')
          ) as periods (grain, first_day, last_day)
      - input: ref('sales_lake', 'int_spellings')
        format: sql
        rows: select 'category' as dimension, 'books' as folded, 'Books' as spelling
      - input: ref('sales_lake', 'int_coverage')
        format: sql
        rows: select date '2024-01-01' as first_day, date '2024-02-10' as last_whole_day
      - input: ref('sales_lake', 'period_totals')
        format: sql
        rows: |
          select *, date '2024-01-01' as first_day from (values
              ('month', 'category', 'Books', 60), ('month', 'all', 'All', 100),
              ('quarter', 'category', 'Books', 80), ('quarter', 'all', 'All', 120)
          ) as totals (grain, level, name, net_revenue)
    expect:
      format: csv
      rows: |
        grain,level,name,target,net_revenue,variance,attainment,is_partial
        month,all,All,80,100,20,1.25,false
        month,category,Books,80,60,-20,0.75,false
        month,category,Toys,0,0,0,,false
        quarter,all,All,80,120,40,1.5,true
        quarter,category,Books,80,80,0,1,true
        quarter,category,Toys,0,0,0,,true
