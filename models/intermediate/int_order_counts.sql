{{ config(
    materialized='by_period',
    meta={'period': 'month', 'follows': 'int_gate'},
    pre_hook='{{ sales_lake.require_gate() }}'
) }}

with line_cells as (
    select
        summaries.file_id,
        summaries.cell_id,
        {{ month_of('summaries.day') }} as month,
        {{ folded('summaries.category') }} as category_key,
        {{ folded('summaries.country') }} as country_key,
        cast(1 as bigint) << day(summaries.day) as day_bit
    from {{ ref('int_file_summaries') }} as summaries
    semi join {{ ref('int_gate') }} as gate
        on summaries.file_id = gate.file_id and summaries.day = gate.day and gate.is_counted
    where summaries.status = 'sale' and not summaries.is_whole_order and {{ in_changed_periods('summaries.day') }}
),

-- A place is a month, a category and a country. Numbers for them keep the large tables below narrow.
places as (
    select
        month,
        category_key,
        country_key,
        cast(row_number() over (order by month, category_key, country_key) as integer) as place,
        cast(dense_rank() over (order by month, country_key) as integer) as market
    from line_cells
    group by month, category_key, country_key
),

placed_cells as (
    select
        line_cells.file_id,
        line_cells.cell_id,
        line_cells.day_bit,
        places.place
    from line_cells
    inner join places
        on
            line_cells.month = places.month
            and line_cells.category_key = places.category_key
            and line_cells.country_key = places.country_key
),

{%- set repeated_keys = ref('int_repeated_keys') %}
{%- if is_change_feed() %}

    superseded as (
        select
            file_id,
            file_row
        from {{ repeated_keys }}
        where is_superseded and {{ in_changed_periods('day') }}
    ),
{%- endif %}

-- One row for each order in each of its places. Bit n of day_bits stands for day n of the month.
orders as (
    select
        placed_cells.place,
        order_lines.order_number,
        order_lines.order_text,
        bit_or(placed_cells.day_bit) as day_bits
    from {{ ref('int_file_rows') }} as order_lines
    inner join placed_cells on order_lines.file_id = placed_cells.file_id and order_lines.cell_id = placed_cells.cell_id
    {%- if is_change_feed() %}
        anti join superseded on order_lines.file_id = superseded.file_id and order_lines.file_row = superseded.file_row
    {%- endif %}
    where order_lines.order_number is not null and {{ in_changed_periods('order_lines.day') }}
    group by all
),

patterns as (
    select
        place,
        day_bits,
        count(*) as order_count
    from orders
    group by all
),

pattern_days as (
    select
        patterns.*,
        places.month,
        places.category_key,
        places.country_key,
        places.month + cast(numbers.day_number - 1 as integer) as day
    from patterns
    inner join places on patterns.place = places.place
    inner join range(1, 32) as numbers (day_number) on (patterns.day_bits >> numbers.day_number) & 1 = 1
),

cells as (
    select
        *,
        lag(day) over (partition by place, day_bits order by day) as previous_day
    from pattern_days
),

-- An order in several places of a month would count once for each of them in a total.
spread_orders as (
    select
        places.month,
        orders.order_number,
        orders.order_text,
        min(places.market) as market,
        min(places.market) != max(places.market) as is_international,
        count(*) - 1 as repeats
    from orders
    inner join places on orders.place = places.place
    group by places.month, orders.order_number, orders.order_text
    having count(*) > 1
),

markets as (
    select distinct
        market,
        country_key
    from places
),

market_repeats as (
    select
        month,
        market,
        sum(repeats) as repeats,
        sum(case when is_international then 0 else repeats end) as domestic_repeats
    from spread_orders
    group by all
),

international_places as (
    select
        places.*,
        orders.order_number,
        orders.order_text
    from orders
    inner join places on orders.place = places.place
    semi join spread_orders
        on
            places.month = spread_orders.month
            and orders.order_number = spread_orders.order_number
            and orders.order_text is not distinct from spread_orders.order_text
            and spread_orders.is_international
),

repeats as (
    select
        month,
        'all' as level,
        '' as name_key,
        repeats
    from market_repeats
    union all
    select
        market_repeats.month,
        'country',
        markets.country_key,
        market_repeats.domestic_repeats
    from market_repeats
    inner join markets on market_repeats.market = markets.market
    {%- for level in ['category', 'country'] %}
        union all
        select
            month,
            '{{ level }}',
            {{ level }}_key,
            count(*) - 1
        from international_places
        group by month, {{ level }}_key, order_number, order_text
    {%- endfor %}
)

select
    month,
    'cell' as level,
    category_key,
    country_key,
    day,
    previous_day,
    cast(sum(order_count) as bigint) as order_count
from cells
group by all

union all

select
    month,
    level,
    case when level = 'category' then name_key end as category_key,
    case when level = 'country' then name_key end as country_key,
    null as day,
    null as previous_day,
    cast(-sum(repeats) as bigint) as order_count
from repeats
where repeats > 0
group by month, level, name_key
