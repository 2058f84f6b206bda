exposures:
  - name: sales_report
    label: Sales report
    type: dashboard
    url: index.html
    description: The page that `sales-lake docs` writes, with headline figures, charts and data health.
    owner: {name: Analytics}
    depends_on:
      - ref('sales_lake', 'daily_sales')
      - ref('sales_lake', 'monthly_sales')
      - ref('sales_lake', 'monthly_totals')
      - ref('sales_lake', 'sales_summary')
      - ref('sales_lake', 'category_rollup')
      - ref('sales_lake', 'sales_countries')
      - ref('sales_lake', 'period_targets')
      - ref('sales_lake', 'revenue_bridge')
      - ref('sales_lake', 'period_totals')
      - ref('sales_lake', 'monthly_breakdown')
      - ref('sales_lake', 'monthly_customers')
      - ref('sales_lake', 'customer_cohorts')
      - ref('sales_lake', 'sales_days')
      - ref('sales_lake', 'daily_breakdown')
      - ref('sales_lake', 'unmatched_keys')
      - ref('sales_lake', 'lake_files')
      - ref('sales_lake', 'rejected_rows')
      - ref('sales_lake', 'restatements')
      - ref('sales_lake', 'frozen_changes')
      - ref('sales_lake', 'build_runs')
  - name: parquet_readers
    label: Readers of the exports
    type: application
    description: Notebooks, BI tools and other jobs, which read the Parquet files in `sales_export`.
    owner: {name: Analytics}
    depends_on:
      - ref('sales_lake', 'exports')
