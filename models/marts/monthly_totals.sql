{{ config(materialized='on_change') }}

with days as (
    select * from {{ ref('sales_lake', 'int_daily_totals') }}
),

totals as (
    select
        {{ month_of('day') }} as month,
        level,
        name_key,
        cast(sum(case when previous_day >= {{ month_of('day') }} then 0 else order_count end) as bigint) as total_orders,
        {{ summed_metrics() }},
        {{ summed_margins() }}
    from days
    group by all
),

coverage as (
    select * from {{ ref('sales_lake', 'int_coverage') }}
)

select
    this_month.month,
    this_month.level,
    if(this_month.level = 'all', 'All', coalesce(spellings.spelling, this_month.name_key)) as name,
    this_month.total_orders,
    this_month.total_lines,
    this_month.gross_revenue,
    this_month.discount_amount,
    this_month.returned_amount,
    this_month.net_revenue,
    this_month.discount_rate_sum,
    this_month.avg_discount,
    cast(this_month.gross_revenue - this_month.discount_amount as double)
    / nullif(this_month.total_orders, 0) as avg_order_value,
    cast(this_month.net_revenue as double) / cast(month_before.net_revenue as double) - 1 as month_over_month_growth,
    cast(this_month.net_revenue as double) / cast(year_before.net_revenue as double) - 1 as year_over_year_growth,
    this_month.month < coverage.first_day or last_day(this_month.month) > coverage.last_whole_day as is_partial_month,
    this_month.units,
    this_month.cost,
    this_month.gross_margin
from totals as this_month
cross join coverage
left join {{ ref('sales_lake', 'int_spellings') }} as spellings
    on this_month.level = spellings.dimension and this_month.name_key = spellings.folded
{%- for earlier, months in {'month_before': 1, 'year_before': 12}.items() %}
    left join totals as {{ earlier }}
        on
            this_month.level = {{ earlier }}.level
            and this_month.name_key = {{ earlier }}.name_key
            and cast(this_month.month - interval {{ months }} month as date) = {{ earlier }}.month
            and {{ earlier }}.net_revenue > 0
{%- endfor %}
