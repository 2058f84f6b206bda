{{ config(materialized='on_change') }}

with totals as (
    select * from {{ ref('sales_lake', 'int_daily_totals') }}
),

periods as (
    select * from {{ ref('sales_lake', 'int_periods') }}
),

coverage as (
    select * from {{ ref('sales_lake', 'int_coverage') }}
),

-- An order counts on the first of its days in a period. For one that spans months, the day before may be in another.
days as (
    select * from totals
    where spanning_number is null
    union all
    select * replace (lag(day) over (partition by level, name_key, spanning_number, spanning_text order by day) as previous_day)
    from totals
    where spanning_number is not null
),

figures as (
    select
        periods.grain,
        periods.first_day,
        periods.last_day,
        periods.label,
        days.level,
        days.name_key,
        cast(sum(case when days.previous_day >= periods.first_day then 0 else days.order_count end) as bigint) as total_orders,
        {{ summed_metrics() }},
        {{ summed_margins() }}
    from days
    inner join periods on days.day = periods.day
    group by all
),

a_year_later as (
    select
        level,
        name_key,
        net_revenue,
        unnest([true, false]) as is_made_of_weeks,
        unnest([day + 364, cast(day + interval 1 year as date)]) as day
    from totals
    where net_revenue is not null
),

prior_years as (
    select
        periods.grain,
        periods.first_day,
        a_year_later.level,
        a_year_later.name_key,
        sum(a_year_later.net_revenue) as net_revenue
    from a_year_later
    inner join periods on a_year_later.day = periods.day and a_year_later.is_made_of_weeks = periods.is_made_of_weeks
    inner join coverage on a_year_later.day <= coverage.last_day
    group by all
)

select
    figures.grain,
    figures.first_day,
    figures.level,
    if(figures.level = 'all', 'All', coalesce(spellings.spelling, figures.name_key)) as name,
    figures.last_day,
    figures.label,
    figures.total_orders,
    figures.total_lines,
    figures.gross_revenue,
    figures.discount_amount,
    figures.returned_amount,
    figures.net_revenue,
    figures.discount_rate_sum,
    figures.avg_discount,
    cast(figures.gross_revenue - figures.discount_amount as double) / nullif(figures.total_orders, 0) as avg_order_value,
    figures.first_day < coverage.first_day or figures.last_day > coverage.last_whole_day as is_partial,
    prior_years.net_revenue as prior_year_net_revenue,
    figures.units,
    figures.cost,
    figures.gross_margin
from figures
cross join coverage
left join {{ ref('sales_lake', 'int_spellings') }} as spellings
    on figures.level = spellings.dimension and figures.name_key = spellings.folded
left join prior_years
    on
        figures.grain = prior_years.grain
        and figures.first_day = prior_years.first_day
        and figures.level = prior_years.level
        and figures.name_key = prior_years.name_key
