{{ config(materialized='on_change') }}

{%- set settings = sales_lake.settings() %}
{%- set first_day = "date '%s'" % settings.window_first_day %}

with months as (
    select
        {{ month_of('day') }} as month,
        category,
        country,
        cast(sum(if(previous_day >= greatest({{ month_of('day') }}, {{ first_day }}), 0, order_count)) as bigint) as total_orders,
        {{ summed_metrics() }},
        {{ summed_margins() }}
    from {{ ref('sales_lake', 'int_sales_cells') }}
    where day between {{ first_day }} and date '{{ settings.as_of or "9999-12-31" }}'
    group by all
)

select
    * exclude (units, cost, gross_margin),
    cast(rank() over (partition by category order by gross_revenue desc) as bigint) as revenue_rank,
    units,
    cost,
    gross_margin
from months
