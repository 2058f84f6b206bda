{{ config(materialized='ephemeral') }}

{%- set is_retail = settings().calendar != 'months' %}

{% for grain in ['week', 'month', 'quarter', 'year'] -%}
    select
        day,
        '{{ grain }}' as grain,
        {{ grain }}_start as first_day,
        {{ grain }}_end as last_day,
        {{ grain }}_label as label,
        {{ grain == 'week' or is_retail }} as is_made_of_weeks
    from {{ ref('sales_lake', 'sales_days') }}
    {{ 'union all' if not loop.last }}
{% endfor %}
