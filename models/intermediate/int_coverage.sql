{{ config(materialized='ephemeral') }}

select
    min(day) as first_day,
    max(day) as last_day,
    least(max(day), date '{{ settings().today }}' - 1) as last_whole_day
from {{ ref('sales_lake', 'int_daily_totals') }}
