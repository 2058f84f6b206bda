{{ config(materialized='ephemeral') }}

{%- set dimensions = (fields().levels or {}).values() | reject('equalto', 'source') | list %}

with blocks as (
    select * from {{ ref('sales_lake', 'int_order_blocks') }}
),

-- Earlier days of these blocks say which of their orders were seen before.
holders as (
    select blocks.* from blocks
    semi join blocks as changed
        on blocks.source = changed.source and blocks.block = changed.block and {{ in_changed_periods('changed.month') }}
),

cells_with_rows as (
    select distinct
        holders.source,
        holders.rows_id,
        holders.block,
        summaries.cell_id,
        summaries.day,
        {%- for dimension in dimensions %}
            summaries.{{ dimension }},
        {%- endfor %}
        summaries.category,
        summaries.country
    from {{ ref('sales_lake', 'int_file_summaries') }} as summaries
    inner join holders on summaries.file_id = holders.file_id and summaries.day = holders.day and not holders.has_blocks
    where summaries.status = 'sale'
)

select
    holders.source,
    file_orders.day,
    {%- for dimension in dimensions %}
        file_orders.{{ dimension }},
    {%- endfor %}
    file_orders.category,
    file_orders.country,
    file_orders.block,
    file_orders.orders
from {{ ref('sales_lake', 'int_file_orders') }} as file_orders
inner join holders
    on file_orders.file_id = holders.file_id and file_orders.day = holders.day and file_orders.block = holders.block

union all

select
    cells.source,
    cells.day,
    {%- for dimension in dimensions %}
        cells.{{ dimension }},
    {%- endfor %}
    cells.category,
    cells.country,
    cells.block,
    {{ bitmap_of('file_rows.order_number') }} as orders
from {{ ref('sales_lake', 'int_file_rows') }} as file_rows
inner join cells_with_rows as cells
    on
        file_rows.file_id = cells.rows_id
        and file_rows.cell_id = cells.cell_id
        and {{ block_of('file_rows.order_number') }} = cells.block
where file_rows.order_text is null
group by all
