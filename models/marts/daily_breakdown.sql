{{ config(materialized='by_period', meta={'period': 'day'}) }}

with spellings as (
    select * from {{ ref('int_spellings') }}
)

select
    sales.day,
    categories.spelling as category,
    countries.spelling as country,
    {%- for name in setting('dimensions') %}
        sales.dimension_{{ name }} as {{ identifier(name) }},
    {%- endfor %}
    {{ summed_metrics() }}
from {{ ref('int_accepted_sales') }} as sales
inner join spellings as categories on categories.dimension = 'category' and sales.category_key = categories.folded
inner join spellings as countries on countries.dimension = 'country' and sales.country_key = countries.folded
where {{ in_changed_periods('sales.day') }}
group by all
