{{ config(materialized='by_period', meta={'period': 'day'}) }}

select
    day,
    category,
    country,
    cast(sum(order_count) as bigint) as total_orders,
    {{ summed_metrics() }},
    {{ summed_margins() }}
from {{ ref('sales_lake', 'int_sales_cells') }}
group by all
