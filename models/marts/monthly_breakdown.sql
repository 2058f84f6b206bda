{{ config(materialized='by_period', meta={'period': 'month'}) }}

select
    {{ month_of('day') }} as month,
    category,
    country,
    {{- breakdown_columns('month') }}
from {{ ref('sales_lake', 'int_sales_cells') }}
where has_amounts
group by all
