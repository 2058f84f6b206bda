{{ config(materialized='by_period', meta=accepted_meta('month')) }}

with spelled as (
    select
        day,
        block,
        {{ folded('category') }} as category_key,
        {{ folded('country') }} as country_key,
        orders
    from {{ ref('sales_lake', 'int_block_orders') }}
),

-- A null key stands for all.
bitmaps as (
    select
        day,
        block,
        category_key,
        country_key,
        bit_or(orders) as orders
    from spelled
    group by day, block, cube(category_key, country_key)
),

-- Most blocks have no order with lines on several days, and need nothing more than their bits counted.
blocks_across_days as (
    select block from bitmaps
    where category_key is null and country_key is null
    group by block
    having sum(bit_count(orders)) > bit_count(bit_or(orders))
),

across_days as (
    select bitmaps.* from bitmaps
    semi join blocks_across_days on bitmaps.block = blocks_across_days.block
),

seen_since as (
    select
        later.block,
        later.category_key,
        later.country_key,
        later.day,
        earlier.day as previous_day,
        bit_count(bit_or(later.orders & earlier.orders) over going_back) as order_count
    from across_days as later
    inner join across_days as earlier
        on
            later.block = earlier.block
            and later.category_key is not distinct from earlier.category_key
            and later.country_key is not distinct from earlier.country_key
            and later.day > earlier.day
    where bit_count(later.orders & earlier.orders) > 0
    window going_back as (partition by later.block, later.category_key, later.country_key, later.day order by earlier.day desc)
),

last_seen as (
    select * replace (order_count - lag(order_count, 1, 0) over going_back as order_count)
    from seen_since
    window going_back as (partition by block, category_key, country_key, day order by previous_day desc)
),

-- Every order starts as one that is new on its day. Those that were seen before then move to their previous_day.
counts as (
    select
        category_key,
        country_key,
        day,
        cast(null as date) as previous_day,
        bit_count(orders) as order_count
    from bitmaps

    union all

    select
        category_key,
        country_key,
        day,
        unnest([null, previous_day]) as previous_day,
        unnest([-order_count, order_count]) as order_count
    from last_seen
)

select
    {{ month_of('day') }} as month,
    category_key,
    country_key,
    day,
    previous_day,
    cast(sum(order_count) as bigint) as order_count
from counts
group by all
having sum(order_count) > 0
