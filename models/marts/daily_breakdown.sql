{{ config(materialized='by_period', meta={'period': 'day'}) }}

select
    day,
    category,
    country,
    {%- for name in setting('dimensions') %}
        dimension_{{ name }} as {{ identifier(name) }},
    {%- endfor %}
    {{ summed_metrics() }}
from {{ ref('int_sales_cells') }}
where has_amounts and {{ in_changed_periods('day') }}
group by all
