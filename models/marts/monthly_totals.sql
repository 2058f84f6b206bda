with totals as (
    {%- for level, name in {'all': "'All'", 'category': 'category', 'country': 'country'}.items() %}
        select
            month,
            '{{ level }}' as level,
            {{ name }} as name,
            sum(total_orders) as orders_in_cells,
            {{ summed_metrics() }}
        from {{ ref('monthly_sales') }}
        group by all
        {{ 'union all' if not loop.last }}
    {%- endfor %}
),

-- Negative counts, which take out the orders that several cells of a total have in common.
corrections as (
    select
        month,
        level,
        coalesce(category_key, country_key, 'all') as name_key,
        order_count
    from {{ ref('int_order_counts') }}
    where level != 'cell'
),

corrected as (
    select
        totals.*,
        cast(totals.orders_in_cells + coalesce(corrections.order_count, 0) as bigint) as total_orders
    from totals
    left join corrections
        on
            totals.month = corrections.month
            and totals.level = corrections.level
            and {{ folded('totals.name') }} = corrections.name_key
),

coverage as (
    select
        min(day) as first_day,
        least(max(day), date '{{ today() }}' - 1) as last_whole_day
    from {{ ref('daily_sales') }}
)

select
    this_month.month,
    this_month.level,
    this_month.name,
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
    this_month.month < coverage.first_day or last_day(this_month.month) > coverage.last_whole_day as is_partial_month
from corrected as this_month
cross join coverage
{%- for earlier, months in {'month_before': 1, 'year_before': 12}.items() %}
    left join totals as {{ earlier }}
        on
            this_month.level = {{ earlier }}.level
            and this_month.name = {{ earlier }}.name
            and cast(this_month.month - interval {{ months }} month as date) = {{ earlier }}.month
            and {{ earlier }}.net_revenue > 0
{%- endfor %}
