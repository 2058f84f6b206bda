{{ config(
    materialized='by_period',
    meta={'period': 'month', 'follows': 'int_gate'},
    pre_hook='{{ sales_lake.require_gate() }}'
) }}

with accepted_days as (
    select distinct
        file_id,
        day
    from {{ ref('int_gate') }}
    where is_counted and {{ in_changed_periods('day') }}
),

superseded as (
    select
        file_id,
        file_row
    from {{ ref('int_repeated_keys') }}
    where is_superseded and {{ in_changed_periods('day') }}
),

-- One row for each order in each of its cells. Bit n of day_bits stands for day n of the month.
orders as (
    select
        {{ month_of('lines.day') }} as month,
        {{ folded('lines.category') }} as category_key,
        {{ folded('lines.country') }} as country_key,
        lines.order_number,
        lines.order_text,
        bit_or(cast(1 as bigint) << day(lines.day)) as day_bits
    from {{ ref('int_file_rows') }} as lines
    semi join accepted_days on lines.file_id = accepted_days.file_id and lines.day = accepted_days.day
    {%- if is_change_feed() %}
        anti join superseded on lines.file_id = superseded.file_id and lines.file_row = superseded.file_row
    {%- endif %}
    where lines.status = 'sale' and lines.order_number is not null and {{ in_changed_periods('lines.day') }}
    group by all
),

patterns as (
    select
        month,
        category_key,
        country_key,
        day_bits,
        count(*) as order_count
    from orders
    group by all
),

pattern_days as (
    select
        patterns.*,
        patterns.month + cast(days.day_number - 1 as integer) as day
    from patterns
    inner join range(1, 32) as days (day_number) on (patterns.day_bits >> days.day_number) & 1 = 1
),

cells as (
    select
        *,
        lag(day) over (partition by month, category_key, country_key, day_bits order by day) as previous_day
    from pattern_days
),

-- An order in several cells of a month would count once for each of them in a total.
spread_orders as (
    select
        month,
        order_number,
        order_text,
        min(country_key) as country_key,
        min(country_key) != max(country_key) as has_several_countries,
        count(*) - 1 as repeats
    from orders
    group by month, order_number, order_text
    having count(*) > 1
),

international_cells as (
    select orders.*
    from orders
    semi join spread_orders
        on orders.month = spread_orders.month
            and orders.order_number = spread_orders.order_number
            and orders.order_text is not distinct from spread_orders.order_text
            and spread_orders.has_several_countries
),

repeats as (
    select month, 'all' as level, '' as name_key, repeats from spread_orders
    union all
    select month, 'country', country_key, repeats from spread_orders where not has_several_countries
    {%- for level in ['category', 'country'] %}
        union all
        select month, '{{ level }}', {{ level }}_key, count(*) - 1 from international_cells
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
