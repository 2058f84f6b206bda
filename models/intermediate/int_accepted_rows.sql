{{ config(materialized='ephemeral') }}

{%- set has_customers = fields().has_customers %}
{%- set repeated_keys = ref('sales_lake', 'int_repeated_keys') %}

select
    cells.day,
    cells.month,
    cells.day_bit,
    cells.category_number,
    cells.country_number,
    cells.is_sale,
    cells.is_whole_order,
    cells.rate,
    cells.has_blocks,
    file_rows.order_number,
    file_rows.order_text,
    cast({{ 'file_rows.customer_number' if has_customers else 'null' }} as bigint) as customer_number,
    cast({{ 'file_rows.customer_text' if has_customers else 'null' }} as varchar) as customer_text,
    {{ 'file_rows.net_amount' if has_customers else '0.0' }} as net_amount
from {{ ref('sales_lake', 'int_file_rows') }} as file_rows
inner join {{ ref('sales_lake', 'int_accepted_places') }} as cells
    on file_rows.file_id = cells.rows_id and file_rows.cell_id = cells.cell_id
{%- if settings().is_change_feed %}
    anti join {{ repeated_keys }} as versions
        on
            file_rows.file_id = versions.file_id and file_rows.row_position = versions.row_position
            and versions.is_superseded and {{ in_changed_periods('versions.day') }}
{%- endif %}
where {{ in_changed_periods('file_rows.day') }}
