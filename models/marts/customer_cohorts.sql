{{ config(materialized='on_change') }}

with months as (
    select * from {{ ref('sales_lake', 'int_customer_months') }}
),

-- Anyone may have bought in these months, so their counts and every later cohort are null.
unknown_months as (
    select distinct {{ month_of('day') }} as month from {{ ref('sales_lake', 'int_days_without_customers') }}
),

first_unknown as (
    select coalesce(min(month), date '9999-12-01') as month from unknown_months
),

first_months as (
    select
        months.customer_number,
        months.customer_text,
        min(months.month) filter (where months.first_day is not null and months.month < first_unknown.month) as cohort_month
    from months
    cross join first_unknown
    group by all
),

cohorts as (
    select
        first_months.cohort_month,
        months.month,
        count(months.first_day) as active_customers,
        sum(months.net_revenue) as net_revenue
    from months
    inner join first_months
        on
            months.customer_number = first_months.customer_number
            and months.customer_text is not distinct from first_months.customer_text
    cross join first_unknown
    where months.month >= coalesce(first_months.cohort_month, first_unknown.month)
    group by all
),

known as (
    select
        cohorts.cohort_month,
        cohorts.month,
        date_diff('month', cohorts.cohort_month, cohorts.month) as months_since,
        if(unknown_months.month is null, cohorts.active_customers, null) as active_customers,
        if(unknown_months.month is null, cohorts.net_revenue, null) as net_revenue
    from cohorts
    left join unknown_months on cohorts.month = unknown_months.month
)

select
    cohort_month,
    month,
    months_since,
    active_customers,
    active_customers / max(if(months_since = 0, active_customers, null)) over (partition by cohort_month) as retention,
    net_revenue
from known
