{{ config(materialized='by_period', meta={'period': 'day'}) }}

{%- set usual_levels = {'all': "'all'", 'category': 'category_key', 'country': 'country_key'} %}

{% for level, column in dict(usual_levels, **(fields().levels or {})).items() -%}
    select
        day,
        '{{ level }}' as level,
        coalesce({{ column }}, 'Unknown') as name_key,
        cast(sum(whole_orders) as bigint) as order_count,
        {{ summed_metrics() }},
        {{ summed_margins() }}
    from {{ ref('sales_lake', 'int_accepted_sales') }}
    group by all

    union all by name

{% endfor -%}
select
    day,
    coalesce(level, case when category_key is not null then 'category' when country_key is not null then 'country' end, 'all')
        as level,
    coalesce(level_key, category_key, country_key, 'all') as name_key,
    previous_day,
    spanning_number,
    spanning_text,
    order_count
from {{ ref('sales_lake', 'int_order_counts') }}
where category_key is null or country_key is null
