{{ config(materialized='lazy_view') }}

-- depends_on: {{ source('lake', 'orders') }}
{%- set lake = lake_view(ref('int_file_plan')) %}
{%- set discount = 'discount_amount' if 'discount_amount' in setting('columns') else 'discount_rate' %}

with mapped as (
    {{ lake.mapped_rows }}
)

select
    __order_id as order_id,
    __order_date as order_date,
    coalesce({{ as_day('__order_date', lake.type_of.order_date) }}, __partition_day) as order_day,
    {{ as_text('__category', lake.type_of.category) }} as category,
    {{ as_text('__country', lake.type_of.country) }} as country,
    {{ as_decimal('__amount', lake.type_of.amount, 24) }} as amount,
    {{ as_decimal('__discount', lake.type_of.discount, 24) }} as {{ discount }},
    {%- for name in lake.partition_keys %}
        {{ identifier('__partition_' ~ loop.index) }} as {{ identifier(name) }},
    {%- endfor %}
    __path as path
from mapped
