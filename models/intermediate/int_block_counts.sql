{{ config(materialized='by_period', meta=accepted_meta('month')) }}

-- A place is a cell, a category, a country, all, or one name of a further level. A null key stands for all.
with bitmaps as (
    select
        source,
        block,
        day,
        {{ folded('category') }} as category_key,
        {{ folded('country') }} as country_key,
        cast(null as varchar) as level,
        cast(null as varchar) as level_key,
        bit_or(orders) as orders
    from {{ ref('sales_lake', 'int_block_orders') }}
    group by source, block, day, cube(category_key, country_key)
    {%- for level, column in (fields().levels or {}).items() %}

        union all by name

        select
            source,
            block,
            day,
            '{{ level }}' as level,
            coalesce({{ column }}, 'Unknown') as level_key,
            bit_or(orders) as orders
        from {{ ref('sales_lake', 'int_block_orders') }}
        group by all
    {%- endfor %}
),

-- Most blocks have no order with lines on several days, and need nothing more than their bits counted.
blocks_across_days as (
    select
        source,
        block
    from bitmaps
    where category_key is null and country_key is null and level is null
    group by source, block
    having sum(bit_count(orders)) > bit_count(bit_or(orders))
),

across_days as (
    select
        bitmaps.day,
        bitmaps.orders,
        struct_pack(bitmaps.source, bitmaps.block, bitmaps.category_key, bitmaps.country_key, bitmaps.level, bitmaps.level_key)
            as place
    from bitmaps
    semi join blocks_across_days as blocks on bitmaps.source = blocks.source and bitmaps.block = blocks.block
),

seen_since as (
    select
        later.place,
        later.day,
        earlier.day as previous_day,
        bit_count(bit_or(later.orders & earlier.orders) over going_back) as order_count
    from across_days as later
    inner join across_days as earlier on later.place is not distinct from earlier.place and later.day > earlier.day
    where bit_count(later.orders & earlier.orders) > 0
    window going_back as (partition by later.place, later.day order by earlier.day desc)
),

last_seen as (
    select
        unnest(place),
        day,
        previous_day,
        order_count - lag(order_count, 1, 0) over (partition by place, day order by previous_day desc) as order_count
    from seen_since
),

-- Every order starts as one that is new on its day. Those that were seen before then move to their previous_day.
counts as (
    select
        * exclude (orders),
        bit_count(orders) as order_count
    from bitmaps

    union all by name

    select * replace (unnest([null, previous_day]) as previous_day, unnest([-order_count, order_count]) as order_count)
    from last_seen
)

select
    {{ month_of('day') }} as month,
    category_key,
    country_key,
    level,
    level_key,
    day,
    previous_day,
    cast(sum(order_count) as bigint) as order_count
from counts
group by all
having sum(order_count) > 0
