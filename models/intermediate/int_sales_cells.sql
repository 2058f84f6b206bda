{{ config(materialized='ephemeral') }}

with spellings as (
    select * from {{ ref('int_spellings') }}
),

-- Whole orders count where they are. An order of several lines counts on each of its days,
-- and previous_day lets a longer period count it only on the first.
cells as (
    select
        day,
        cast(null as date) as previous_day,
        category_key,
        country_key,
        {%- for dimension in dimension_columns() %}
            {{ dimension }},
        {%- endfor %}
        true as has_amounts,
        whole_orders as order_count,
        total_lines,
        gross_revenue,
        discount_amount,
        returned_amount,
        discount_rate_sum
    from {{ ref('int_accepted_sales') }}

    union all

    select
        day,
        previous_day,
        category_key,
        country_key,
        {%- for dimension in dimension_columns() %}
            null as {{ dimension }},
        {%- endfor %}
        false as has_amounts,
        order_count,
        0 as total_lines,
        0 as gross_revenue,
        0 as discount_amount,
        0 as returned_amount,
        0 as discount_rate_sum
    from {{ ref('int_order_counts') }}
    where level = 'cell'
)

select
    cells.*,
    categories.spelling as category,
    countries.spelling as country
from cells
inner join spellings as categories on categories.dimension = 'category' and cells.category_key = categories.folded
inner join spellings as countries on countries.dimension = 'country' and cells.country_key = countries.folded
