select
    year(month) as year,
    sum(net_revenue) as net_revenue
from {{ ref('sales_lake', 'monthly_sales') }}
group by all
