models:
  - name: int_rates
    description: >-
      One row for each day and foreign currency of the sales, with the last rate on or before it, in
      `sales_currency`.
    columns:
      - name: day
        description: '{{ doc("day") }}'
      - name: currency
        description: '{{ doc("currency") }}'
      - name: rate
        description: '{{ doc("rate") }}'
      - name: problem
        description: Why the rate cannot be used, if so.

unit_tests:
  - name: the_last_rate_holds_for_a_few_days
    model: int_rates
    overrides:
      vars: {sales_measures: {}, sales_currency: EUR, sales_rates: {source: r.csv, max_age_days: 2}}
    given:
      - input: ref('sales_lake', 'int_file_summaries')
        format: sql
        rows: select date '2024-01-01' + unnest([0, 1, 3, 4]) as day, 'USD' as currency, 'EUR' as cost_currency
      - input: source('state', 'rates')
        format: sql
        rows: select date '2024-01-02' as day, 'USD' as currency, 0.9 as rate
    expect:
      format: sql
      rows: |
        select date '2024-01-01' + offset_days as day, 'USD' as currency, rate, case when is_missing then
            'There is no rate for USD on ' || day || ' or in the 2 days before. Add it to sales_rates, or raise its max_age_days.'
        end as problem
        from (values (0, null, true), (1, 0.9, false), (3, 0.9, false), (4, 0.9, true)) as days (offset_days, rate, is_missing)

  - name: a_rate_must_be_one_and_above_zero
    model: int_rates
    overrides:
      vars: {sales_currency: EUR, sales_rates: {source: r.csv}}
    given:
      - input: ref('sales_lake', 'int_file_summaries')
        format: sql
        rows: select date '2024-01-02' as day, 'USD' as currency, 'JPY' as cost_currency
      - input: source('state', 'rates')
        format: sql
        rows: select *, date '2024-01-01' as day from (values ('USD', 0.9), ('USD', 0.8), ('JPY', 0)) as rates (currency, rate)
    expect:
      rows:
        - problem: sales_rates has two rates for USD on 2024-01-01. Keep one, or give sales_rates a filter.
        - problem: The rate for JPY on 2024-01-01 is 0 or less. Mend it in sales_rates.
