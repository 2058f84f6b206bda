{{ config(materialized='on_change') }}

with months as (
    select
        month,
        cast(sum(active_customers) as bigint) as active_customers,
        cast(sum(if(months_since = 0, active_customers, 0)) as bigint) as new_customers,
        cast(sum(if(months_since > 0, active_customers, 0)) as bigint) as returning_customers,
        sum(if(months_since = 0, net_revenue, 0)) as new_net_revenue,
        sum(if(months_since > 0, net_revenue, 0)) as returning_net_revenue,
        bool_and(cohort_month is not null and active_customers is not null) as is_known
    from {{ ref('sales_lake', 'customer_cohorts') }}
    group by month
)

select
    month,
    active_customers,
    if(is_known, new_customers, null) as new_customers,
    if(is_known, returning_customers, null) as returning_customers,
    if(is_known, new_net_revenue, null) as new_net_revenue,
    if(is_known, returning_net_revenue, null) as returning_net_revenue
from months
