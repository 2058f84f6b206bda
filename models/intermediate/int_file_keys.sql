{{ config(materialized='by_file', meta={'read_with': 'int_file_summaries', 'blocks_of': 'key_id', 'kept_as': 'file_id'}) }}

select
    file_id,
    {{ block_of('key_number') }} as block,
    {{ bitmap_of('key_number') }} as keys,
    count(*) as row_count
from {{ ref('sales_lake', 'int_batch_rows') }}
where has_blocks and key_number is not null
group by file_id, block
