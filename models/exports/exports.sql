{{ config(materialized='export') }}

-- These are not exported, but a failed test on any of them holds the exports back too.
{%- for model_name in [
    'stg_orders', 'sales_lines', 'sales_customers',
    'build_runs', 'frozen_changes', 'lake_files', 'rejected_rows', 'restated_sales', 'restatements', 'unmatched_keys',
] %}
-- depends_on: {{ ref('sales_lake', model_name) }}
{%- endfor %}
{{ exported([
    ref('sales_lake', 'daily_sales'),
    ref('sales_lake', 'monthly_sales'),
    ref('sales_lake', 'sales_summary'),
    ref('sales_lake', 'monthly_totals'),
    ref('sales_lake', 'category_rollup'),
    ref('sales_lake', 'region_rollup'),
    ref('sales_lake', 'daily_breakdown'),
    ref('sales_lake', 'monthly_breakdown'),
    ref('sales_lake', 'sales_days'),
    ref('sales_lake', 'period_totals'),
    ref('sales_lake', 'monthly_customers'),
    ref('sales_lake', 'customer_cohorts'),
    ref('sales_lake', 'period_targets'),
    ref('sales_lake', 'revenue_bridge'),
]) }}
