-- Every monthly mart, at every level, adds up to the days of its month.
with parts as (
    select
        'days' as part,
        {{ month_of('day') }} as month,
        total_lines,
        gross_revenue,
        net_revenue
    from {{ ref('sales_lake', 'daily_sales') }}
    union all
    select
        'cells',
        month,
        total_lines,
        gross_revenue,
        net_revenue
    from {{ ref('sales_lake', 'monthly_sales') }}
    union all
    select
        'level ' || level,
        month,
        total_lines,
        gross_revenue,
        net_revenue
    from {{ ref('sales_lake', 'monthly_totals') }}
    union all
    select
        'regions',
        month,
        total_lines,
        gross_revenue,
        net_revenue
    from {{ ref('sales_lake', 'region_rollup') }}
    union all
    select
        'roots',
        month,
        total_lines,
        gross_revenue,
        net_revenue
    from {{ ref('sales_lake', 'category_rollup') }}
    where {{ folded('category') }} not in (
        select tree.category_key from {{ ref('sales_lake', 'int_category_ancestors') }} as tree
        where tree.distance > 0
    )
),

totals as (
    select
        part,
        month,
        sum(total_lines) as total_lines,
        sum(gross_revenue) as gross_revenue,
        sum(net_revenue) as net_revenue
    from parts
    group by part, month
)

select month
from totals
group by month, total_lines, gross_revenue, net_revenue
having count(*) != 7 + {{ (fields().levels or {}) | length }}
