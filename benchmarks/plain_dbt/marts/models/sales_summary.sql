select *, rank() over (partition by category order by gross_revenue desc) as revenue_rank
from (
    select date_trunc('month', day)::date as month, category, country, {{ metrics() }}
    from {{ ref('orders') }}
    where day >= date '{{ env_var("SALES_AS_OF") }}' - 90
    group by all
)
