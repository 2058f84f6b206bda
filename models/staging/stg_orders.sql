{#- Many projects have a stg_orders of their own, and Dagster goes by the name and not by the alias. -#}
{%- set alias = 'stg_orders' if project_name == 'sales_lake' else 'stg_sales_lake__orders' -%}
{{ config(materialized='lazy_view', alias=alias, meta={'dagster': {'asset_key': [alias]}}) }}

{%- set discount = 'discount_amount' if fields().has_discount_amount else 'discount_rate' %}
{%- set own_columns = ['order_id', 'order_date', 'order_day', 'category', 'country', 'amount', discount, 'path'] %}
{%- set own_columns = own_columns + ['source'] if fields().has_sources else own_columns %}

-- The scan keeps the source up to date.
-- depends_on: {{ ref('sales_lake', 'int_file_summaries') }}
select
    order_id,
    order_date,
    day as order_day,
    category,
    country,
    cast(amount as decimal(24, 6)) as amount,
    given_discount as {{ discount }},
    {%- for key in (engine().partition_keys() if execute else []) if key not in own_columns %}
        {{ engine().quote('partition_' ~ key) }} as {{ engine().quote(key) }},
    {%- endfor %}
    {{ 'source,' if fields().has_sources }}
    path
from {{ source('lake', 'sales') }}
