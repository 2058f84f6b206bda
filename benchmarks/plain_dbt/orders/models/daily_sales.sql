{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='day') }}

select
    {{ day_of_time() }} as day,
    category,
    country,
    count(*) filter (amount >= 0) as total_lines,
    sum(amount * (1 - discount_rate)) as net_revenue
from read_parquet('{{ env_var("SALES_SOURCE") }}/**/*.parquet')
{% if is_incremental() %}
    where date >= (select max(day) - 3 from {{ this }})
{% endif %}
group by all
