{{ config(materialized='by_file') }}

select
    file_id,
    country,
    max(amount) as largest_amount
from {{ sales_lake.batch() }}
group by all
