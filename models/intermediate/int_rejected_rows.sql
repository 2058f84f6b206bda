{{ config(materialized='lazy_view') }}

-- depends_on: {{ ref('sales_lake', 'int_file_summaries') }}
select
    version_id,
    {{ shown_path('source', 'path') }} as path,
    file_row,
    status as reason,
    case status
        when 'unreadable number' then '"' || unreadable_number || '" (VARCHAR)'
        when 'missing or unreadable amount' then shown_amount
        when 'discount outside 0 to 1' then shown_discount
        when 'missing or unreadable date' then shown_order_date
    end as sample,
    source_row
from {{ ref('sales_lake', 'int_batch_rows') }}
where status not in ('sale', 'return', 'filtered', 'deleted', 'waiting')
