select
    date_trunc('month', day)::date as month,
    category,
    country,
    sum(total_lines) as total_orders,
    sum(total_lines) as total_lines,
    sum(net_revenue) as net_revenue
from {{ ref('daily_sales') }}
group by all
