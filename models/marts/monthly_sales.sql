{{ config(materialized='by_period', meta={'period': 'month'}) }}

select
    {{ month_of('day') }} as month,
    category,
    country,
    cast(sum(case when previous_day >= {{ month_of('day') }} then 0 else order_count end) as bigint) as total_orders,
    {{ summed_metrics() }},
    {{ summed_margins() }}
from {{ ref('sales_lake', 'int_sales_cells') }}
group by all
