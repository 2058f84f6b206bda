{{ config(materialized='by_file', meta={'read_with': 'int_file_summaries', 'when': 'needs_rows', 'kept_as': 'rows_id'}) }}

-- The linter cannot follow indents inside a call block. -- noqa: disable=LT02
{% call(settings, fields) for_each_source() %}

{%- set cell_id = 'hash(%s)' % fields.cell | join(', ') %}

-- Every column costs time to store, even a null one, so cell_id stands for those that the file's summary has already.
select
    file_id,
    day,
    {{ cell_id }} as cell_id,
    {%- if fields.has_customers %}
        customer_number,
        customer_text,
        gross_amount - discount_amount as net_amount,
    {%- endif %}
    {%- if settings.is_change_feed %}
        {%- for each in fields.mapped_sums %}
            {{ each.column }},
        {%- endfor %}
        file_row as row_position,
        key_number,
        key_text,
        version,
        coalesce(is_deleted, false) as is_deleted,
    {%- endif %}
    cast({{ 'order_number' if fields.is_line else 'null' }} as bigint) as order_number,
    cast({{ 'order_text' if fields.is_line else 'null' }} as varchar) as order_text
from {{ ref('sales_lake', 'int_batch_rows') }}
where not has_blocks

{%- if fields.has_customers and fields.blocks_of == 'order_id' %}

    union all by name

    -- The blocks count these orders, so the customers need just one row for each. Any of its cells tells its rate.
    select
        file_id,
        day,
        min({{ cell_id }}) as cell_id,
        customer_number,
        customer_text,
        -- A sum has 38 digits, and beside those a file with more decimal places would lose them.
        cast_to_type(sum(gross_amount - discount_amount), any_value(gross_amount - discount_amount) + cast(0 as decimal(19, 0)))
            as net_amount,
        order_number
    from {{ ref('sales_lake', 'int_batch_rows') }}
    where has_blocks and customer_number is not null
    group by file_id, day, status_code, currency, order_number, customer_number, customer_text
{%- endif %}

{% endcall %}
