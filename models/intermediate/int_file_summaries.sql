{{ config(materialized='by_file', meta={'reader': 'read_sales', 'keep_while_in': 'int_gate'}) }}

{%- set grain = (['file_id', 'day', 'category', 'country'] + dimension_columns()) | join(', ') %}

select
    {{ grain }},
    {{ cell_id() }} as cell_id,
    cast(currency as string) as currency,
    {{ status_name('status_code') }} as status,
    {{ setting('row_is') != 'line' }} as is_whole_order,
    count(*) as row_count,
    cast(sum(gross_amount) as decimal(38, 12)) as gross_amount,
    cast(sum(discount_amount) as decimal(38, 12)) as discount_amount,
    cast(sum(discount_rate) as decimal(38, 12)) as discount_rate
from {{ ref('int_batch_rows') }} as batch_rows
group by {{ grain }}, batch_rows.currency, status_code
