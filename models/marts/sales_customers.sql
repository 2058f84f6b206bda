{{ config(materialized='on_change') }}

with customers as (
    select
        coalesce(customer_text, cast(customer_number as varchar)) as customer_id,
        min(first_day) as first_day,
        max(last_day) as last_day,
        cast(
            sum(order_count)
            + coalesce(list_unique(flatten(list(spanning_orders) filter (where spanning_orders is not null))), 0) as bigint
        ) as total_orders,
        sum(net_revenue) as net_revenue
    from {{ ref('sales_lake', 'int_customer_months') }}
    group by customer_number, customer_text
),

-- Anyone may have bought on these days, so what they could change is null.
unknown_days as (
    select
        min(day) as first_day,
        max(day) as last_day
    from {{ ref('sales_lake', 'int_days_without_customers') }}
)

select
    customers.customer_id,
    if(unknown_days.first_day < customers.first_day, null, customers.first_day) as first_day,
    if(unknown_days.last_day > customers.last_day, null, customers.last_day) as last_day,
    if(unknown_days.first_day is null, customers.total_orders, null) as total_orders,
    if(unknown_days.first_day is null, customers.net_revenue, null) as net_revenue
from customers
cross join unknown_days
