{{ config(materialized='by_period', meta={'period': 'day'}) }}

select
    day,
    category,
    country,
    cast(sum(order_count) as bigint) as total_orders,
    {{ summed_metrics() }}
from {{ ref('int_sales_cells') }}
where {{ in_changed_periods('day') }}
group by all
