{{ config(materialized='by_period', meta=accepted_meta('month', shuffle_by='customer_number')) }}

with spanning as (
    select distinct order_number from {{ ref('sales_lake', 'int_spanning_orders') }}
    where {{ in_changed_periods('month') }}
),

orders as (
    select
        month,
        customer_number,
        customer_text,
        order_number,
        order_text,
        min(case when is_sale then day end) as first_day,
        max(case when is_sale then day end) as last_day,
        count_if(is_sale and is_whole_order) as whole_orders,
        sum(case when rate is null then net_amount end) as own_money,
        sum(net_amount * rate) as converted_money
    from {{ ref('sales_lake', 'int_accepted_rows') }}
    where customer_number is not null
    group by all
),

marked as (
    select
        orders.*,
        orders.first_day is not null and orders.order_number is not null as is_counted,
        spanning.order_number is not null as is_spanning
    from orders
    left join spanning on orders.order_number = spanning.order_number
)

-- Converted money is rounded for each customer and month, which no layout of files can change.
select
    month,
    customer_number,
    customer_text,
    min(first_day) as first_day,
    max(last_day) as last_day,
    cast(coalesce(sum(whole_orders), 0) + count_if(is_counted and not is_spanning) as bigint) as order_count,
    list(concat(order_text, ':', order_number)) filter (where is_counted and is_spanning) as spanning_orders,
    cast(coalesce(sum(own_money), 0) as decimal(38, 12))
    + cast(round(coalesce(sum(converted_money), 0), 6) as decimal(38, 12)) as net_revenue
from marked
group by all
