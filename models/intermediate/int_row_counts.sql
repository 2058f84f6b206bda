{{ config(materialized='by_period', meta=accepted_meta('month', shuffle_by='order_number')) }}

with spanning as (
    select distinct order_number from {{ ref('sales_lake', 'int_spanning_orders') }}
    where {{ in_changed_periods('month') }}
),

in_bitmaps as (
    select distinct
        source,
        block
    from {{ ref('sales_lake', 'int_order_blocks') }}
    where {{ in_changed_periods('month') }}
),

lines as (
    select accepted.* from {{ ref('sales_lake', 'int_accepted_rows') }} as accepted
    anti join in_bitmaps
        on
            accepted.source = in_bitmaps.source
            and if(accepted.is_numbered, {{ block_of('accepted.order_number') }}, null) = in_bitmaps.block
    where accepted.is_sale and not accepted.is_whole_order and not accepted.has_blocks and accepted.order_number is not null
),

-- One row for each order in each of its cells. Bit n stands for day n + 1 of the month.
cell_orders as materialized (
    select
        month,
        category_number,
        country_number,
        order_number,
        order_text,
        bit_or(day_bit) as day_bits
    from lines
    group by all
),

whole_orders as materialized (
    select
        month,
        order_number,
        order_text,
        min(country_number) as country_number,
        min(country_number) != max(country_number) as is_international,
        bit_or(day_bits) as day_bits
    from cell_orders
    group by all
),

-- Only the few orders that span countries or months need more than a count of their pattern of days.
special as (
    select order_number from spanning
    union
    select order_number from whole_orders
    where is_international
),

plain_patterns as (
    {%- for orders, category_number in {'cell_orders': 'category_number', 'whole_orders': 'null'}.items() %}
        select
            {{ orders }}.month,
            {{ category_number }} as category_number,
            {{ orders }}.country_number,
            {{ orders }}.day_bits,
            count(*) as order_count
        from {{ orders }}
        anti join special on {{ orders }}.order_number = special.order_number
        group by all
        {{ 'union all' if not loop.last }}
    {%- endfor %}
),

special_orders as (
    select
        cell_orders.month,
        cell_orders.category_number,
        cell_orders.country_number,
        cell_orders.order_number,
        cell_orders.order_text,
        bit_or(cell_orders.day_bits) as day_bits
    from cell_orders
    semi join special on cell_orders.order_number = special.order_number
    group by
        cell_orders.month, cell_orders.order_number, cell_orders.order_text,
        cube(cell_orders.category_number, cell_orders.country_number)
),

{% for level in fields().levels -%}
    orders_by_{{ level }} as (
        select
            month,
            level_{{ level }} as level_key,
            order_number,
            order_text,
            bit_or(day_bit) as day_bits
        from lines
        group by all
    ),

{% endfor -%}
-- A null number stands for all. An order in one country counts in all countries just as it does there.
patterns as (
    select * replace (unnest([country_number, null]) as country_number) from plain_patterns

    union all by name

    select
        special_orders.month,
        special_orders.category_number,
        special_orders.country_number,
        special_orders.day_bits,
        cast(null as varchar) as level,
        cast(null as varchar) as level_key,
        spanning.order_number as spanning_number,
        case when spanning.order_number is not null then special_orders.order_text end as spanning_text,
        count(*) as order_count
    from special_orders
    left join spanning on special_orders.order_number = spanning.order_number
    group by all
    {%- for level in fields().levels %}

        union all by name

        select
            orders.month,
            orders.day_bits,
            '{{ level }}' as level,
            orders.level_key,
            spanning.order_number as spanning_number,
            case when spanning.order_number is not null then orders.order_text end as spanning_text,
            count(*) as order_count
        from orders_by_{{ level }} as orders
        left join spanning on orders.order_number = spanning.order_number
        group by all
    {%- endfor %}
),

pattern_days as (
    select
        patterns.*,
        patterns.month + cast(bits.position as integer) as day,
        patterns.day_bits & ((cast(1 as bigint) << bits.position) - 1) as earlier_bits
    from patterns
    inner join range(31) as bits (position) on (patterns.day_bits >> bits.position) & 1 = 1
),

categories as (
    select distinct
        category_number,
        category_key
    from {{ ref('sales_lake', 'int_accepted_places') }}
),

countries as (
    select distinct
        country_number,
        country_key
    from {{ ref('sales_lake', 'int_accepted_places') }}
)

select
    pattern_days.month,
    categories.category_key,
    countries.country_key,
    pattern_days.level,
    pattern_days.level_key,
    pattern_days.day,
    pattern_days.month + cast(floor(log2(nullif(pattern_days.earlier_bits, 0))) as integer) as previous_day,
    pattern_days.spanning_number,
    pattern_days.spanning_text,
    cast(sum(pattern_days.order_count) as bigint) as order_count
from pattern_days
left join categories on pattern_days.category_number = categories.category_number
left join countries on pattern_days.country_number = countries.country_number
group by all
