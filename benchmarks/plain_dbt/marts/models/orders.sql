{#- A feed is ranked once into a table. Lines are read straight from the files, which is faster for them. -#}
{%- set is_feed = env_var('SALES_UNIQUE_KEY', '') -%}
{{ config(materialized='table' if is_feed else 'view') }}

select order_id, order_date::date as day, category, country, amount, discount_rate
from read_parquet('{{ env_var("SALES_SOURCE") }}/**/*.parquet')
{% if is_feed %}
    qualify row_number() over (partition by order_id order by version desc) = 1
{% endif %}
