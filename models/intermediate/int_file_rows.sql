{{ config(materialized='by_file', meta={'reader': 'read_sales', 'where': 'needs_rows', 'keep_while_in': 'int_gate'}) }}

{%- set is_line = setting('row_is') == 'line' %}

-- Every column costs time to store, so cell_id stands for those that the file's summary has already.
select
    file_id,
    day,
    {{ cell_id() }} as cell_id,
    {%- if is_change_feed() %}
        file_row,
        key_number,
        key_text,
        version,
        gross_amount,
        discount_amount,
        discount_rate,
    {%- endif %}
    cast({{ 'order_number' if is_line else 'null' }} as bigint) as order_number,
    cast({{ 'order_text' if is_line else 'null' }} as string) as order_text
from {{ ref('int_batch_rows') }}
where {{ needs_rows() }}
