{{ config(materialized='by_period', meta={'period': 'day'}) }}

select
    day,
    category,
    country,
    {{- breakdown_columns('day') }}
from {{ ref('sales_lake', 'int_sales_cells') }}
where has_amounts
group by all
