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

bitmaps as (
    select distinct
        file_id,
        day,
        block
    from {{ ref('sales_lake', 'int_file_orders') }}
),

in_bitmaps as (
    select
        counted.*,
        bitmaps.block
    from bitmaps
    inner join counted on bitmaps.file_id = counted.file_id and bitmaps.day = counted.day
),

-- An order is counted in one way only, so a row whose id is in one of those blocks is counted with the bitmaps.
-- A change feed has no such blocks, and so every row here counts.
in_rows as (
    select distinct
        counted.*,
        {{ block_of('file_rows.order_number') }} as block
    from {{ ref('sales_lake', 'int_file_rows') }} as file_rows
    inner join counted on file_rows.file_id = counted.rows_id and file_rows.day = counted.day and not counted.has_blocks
    semi join in_bitmaps on counted.source = in_bitmaps.source and {{ block_of('file_rows.order_number') }} = in_bitmaps.block
    where file_rows.order_text is null and counted.source in (select having_blocks.source from in_bitmaps as having_blocks)
),

held as (
    select * from in_bitmaps
    union all
    select * from in_rows
)

select
    *,
    {{ month_of('day') }} as month,
    bit_xor(hash(hash(day, file_id, rows_id))) over (partition by source, block order by day) as history
from held
