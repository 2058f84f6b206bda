models:
  - name: customer_cohorts
    description: >-
      One row for each cohort, the customers with their first sale in one month, and each month in which they bought
      or returned.
    config:
      contract: {enforced: true}
    data_tests:
      - sales_lake.unique_key:
          name: customer_cohorts_key
          arguments: {columns: ["coalesce(cohort_month, date '9999-12-01')", month]}
    columns:
      - name: cohort_month
        data_type: date
        description: '{{ doc("cohort_month") }}'
      - name: month
        data_type: date
        description: '{{ doc("month") }}'
      - name: months_since
        data_type: bigint
        description: The months since the cohort's first.
      - name: active_customers
        data_type: bigint
        description: '{{ doc("active_customers") }}'
      - name: retention
        data_type: double
        description: '{{ doc("retention") }}'
      - name: net_revenue
        data_type: decimal(38, 12)
        description: '{{ doc("net_revenue") }}'
