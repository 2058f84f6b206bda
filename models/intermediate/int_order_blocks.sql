{{ config(materialized='on_change', meta={
    'period': 'month', 'after': 'accepted', 'ignores': ['int_file_summaries', 'int_file_orders', 'int_file_rows'],
}) }}

with counted as (
    select distinct
        source,
        file_id,
        rows_id,
        day,
        {{ has_blocks('file_id') }} as has_blocks
    from {{ ref('sales_lake', 'int_gate') }}
    where is_counted and status = 'sale'
),

in_bitmaps as (
    select distinct
        file_id,
        day,
        block
    from {{ ref('sales_lake', 'int_file_orders') }}
),

-- An order is counted in one way only, so a row whose id is in one of those blocks is counted with the bitmaps.
in_rows as (
    select distinct
        counted.file_id,
        file_rows.day,
        {{ block_of('file_rows.order_number') }} as block
    from {{ ref('sales_lake', 'int_file_rows') }} as file_rows
    inner join counted on file_rows.file_id = counted.rows_id and file_rows.day = counted.day and not counted.has_blocks
    semi join in_bitmaps on {{ block_of('file_rows.order_number') }} = in_bitmaps.block
    where file_rows.order_text is null
),

held as (
    select * from in_bitmaps
    union all
    select * from in_rows
)

select
    {{ month_of('held.day') }} as month,
    held.block,
    held.day,
    held.file_id,
    counted.source,
    counted.rows_id,
    counted.has_blocks,
    bit_xor(hash(hash(held.day, held.file_id, counted.rows_id))) over (partition by held.block order by held.day) as history
from held
inner join counted on held.file_id = counted.file_id and held.day = counted.day
