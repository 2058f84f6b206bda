{{ config(materialized='ephemeral') }}

{%- set fields = sales_lake.fields() %}
{%- set repeated_keys = ref('sales_lake', 'int_repeated_keys') %}

select
    cells.source,
    cells.day,
    cells.month,
    cells.day_bit,
    cells.category_number,
    cells.country_number,
    cells.is_sale,
    cells.is_whole_order,
    cells.rate,
    cells.has_blocks,
    {%- for level in fields.levels %}
        cells.level_{{ level }},
    {%- endfor %}
    file_rows.order_number,
    file_rows.order_text is null as is_numbered,
    {%- if fields.has_sources %}
        -- Orders of different sources are never the same.
        concat(cells.source, ':', file_rows.order_text) as order_text,
    {%- else %}
        file_rows.order_text,
    {%- endif %}
    {%- if not fields.has_customers %}
        cast(null as bigint) as customer_number,
        cast(null as varchar) as customer_text,
        0.0 as net_amount
    {%- else %}
        file_rows.customer_number,
        {%- if fields.separates_customers %}
            cells.source || ':' || coalesce(file_rows.customer_text, cast(file_rows.customer_number as varchar)) as customer_text,
        {%- else %}
            file_rows.customer_text,
        {%- endif %}
        file_rows.net_amount
    {%- endif %}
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
