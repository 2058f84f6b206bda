{{ config(materialized='on_change') }}

select
    sales.month,
    countries.region,
    {{ summed_metrics() }},
    {{ summed_margins() }}
from {{ ref('sales_lake', 'monthly_sales') }} as sales
inner join {{ ref('sales_lake', 'sales_countries') }} as countries on sales.country = countries.country
group by all
