{%- set window = summary_window() -%}

with months as (
    select
        {{ month_of('day') }} as month,
        category,
        country,
        cast(sum(case when previous_day >= date '{{ window.first_day }}' then 0 else order_count end) as bigint) as total_orders,
        {{ summed_metrics() }}
    from {{ ref('int_sales_cells') }}
    where day between date '{{ window.first_day }}' and date '{{ window.last_day }}'
    group by all
)

select
    *,
    cast(rank() over (partition by category order by gross_revenue desc) as bigint) as revenue_rank
from months
