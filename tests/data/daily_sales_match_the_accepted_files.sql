-- Each day's net revenue is what the accepted files add up to, and the breakdown agrees.
with amounts as (
    select
        day,
        net_amount as in_files,
        0 as in_sales,
        0 as in_breakdown
    from {{ ref('int_gate') }}
    where is_counted and outcome = 'kept'
    union all
    select
        day,
        0,
        net_revenue,
        0
    from {{ ref('daily_sales') }}
    union all
    select
        day,
        0,
        0,
        net_revenue
    from {{ ref('daily_breakdown') }}
)

select day
from amounts
group by day
having sum(in_files) != sum(in_sales) or sum(in_files) != sum(in_breakdown)
