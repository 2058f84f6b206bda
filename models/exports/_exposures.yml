exposures:
  - name: sales_report
    label: Sales report
    type: dashboard
    url: index.html
    description: The page that `sales-lake docs` writes, with headline figures, charts and data health.
    owner: {name: Analytics}
    config:
      enabled: "{{ (target.type == 'duckdb') | as_bool }}"
    depends_on:
      - ref('daily_sales')
      - ref('monthly_sales')
      - ref('monthly_totals')
      - ref('sales_summary')
      - ref('category_rollup')
      - ref('region_rollup')
      - ref('lake_files')
      - ref('rejected_rows')
      - ref('restatements')
      - ref('frozen_changes')
      - ref('build_runs')
  - name: parquet_readers
    label: Readers of the exports
    type: application
    description: Notebooks, BI tools and other jobs, which read the Parquet files in `sales_export`.
    owner: {name: Analytics}
    depends_on:
      - ref('exports')
