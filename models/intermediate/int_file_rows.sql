{{ config(materialized='by_file', meta={'reader': 'read_sales', 'where': 'needs_rows', 'keep_while_in': 'int_gate'}) }}

{%- set is_line = setting('row_is') == 'line' %}

{#- A column that the settings do not need stays null, which takes no space. #}
{%- set feed_columns = {
    'file_row': 'bigint', 'key_number': 'bigint', 'key_text': 'string', 'version': 'decimal(38, 9)', 'currency': 'string',
    'gross_amount': 'decimal(32, 6)', 'discount_amount': 'decimal(38, 12)', 'discount_rate': 'decimal(19, 12)',
} %}

select
    file_id,
    day,
    category,
    country,
    {%- for dimension in dimension_columns() if is_change_feed() %}
        {{ dimension }},
    {%- endfor %}
    status,
    {%- for name, type in feed_columns.items() %}
        cast({{ name if is_change_feed() else 'null' }} as {{ type }}) as {{ name }},
    {%- endfor %}
    cast({{ 'order_number' if is_line else 'null' }} as bigint) as order_number,
    cast({{ 'order_text' if is_line else 'null' }} as string) as order_text
from {{ ref('int_batch_rows') }}
where {{ 'true' if is_change_feed() else "status = 'sale'" if is_line else 'false' }}
