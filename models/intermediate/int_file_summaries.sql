{{ config(materialized='by_file', meta={'reader': 'read_sales', 'keep_while_in': 'int_gate'}) }}

select
    file_id,
    day,
    category,
    country,
    {%- for dimension in dimension_columns() %}
        {{ dimension }},
    {%- endfor %}
    {{ status_name('status_code') }} as status,
    {{ cell_id() }} as cell_id,
    {{ setting('row_is') != 'line' }} as is_whole_order,
    {{ if_files_have_currency('min(currency)') }} as min_currency,
    {{ if_files_have_currency('max(currency)') }} as max_currency,
    count(*) as row_count,
    cast(sum(gross_amount) as decimal(38, 12)) as gross_amount,
    cast(sum(discount_amount) as decimal(38, 12)) as discount_amount,
    cast(sum(discount_rate) as decimal(38, 12)) as discount_rate
from {{ ref('int_batch_rows') }}
group by file_id, {{ cell_columns() | join(', ') }}
