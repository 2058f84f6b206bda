{{ config(materialized='ephemeral') }}

-- Numbers for categories and countries keep large tables narrow.
select
    rows_id,
    cell_id,
    day,
    source,
    {%- for level, column in (fields().levels or {}).items() %}
        coalesce({{ column }}, 'Unknown') as level_{{ level }},
    {%- endfor %}
    is_sale,
    is_whole_order,
    rate,
    {{ has_blocks('file_id') }} as has_blocks,
    {{ folded('category') }} as category_key,
    {{ folded('country') }} as country_key,
    cast(dense_rank() over (order by category_key) as integer) as category_number,
    cast(dense_rank() over (order by country_key) as integer) as country_number,
    {{ month_of('day') }} as month,
    cast(1 as uinteger) << (day(day) - 1) as day_bit
from {{ ref('sales_lake', 'int_accepted_cells') }}
where rows_id is not null
