{{ config(materialized='export') }}

{%- set marts = [
    ref('daily_sales'),
    ref('monthly_sales'),
    ref('sales_summary'),
    ref('monthly_totals'),
    ref('category_rollup'),
    ref('region_rollup'),
    ref('daily_breakdown'),
] %}

{% for mart in marts %}
    {{ mart_digest(mart) }}
    {{ 'union all' if not loop.last }}
{% endfor %}
