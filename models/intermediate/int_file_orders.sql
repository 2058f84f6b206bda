{{ config(materialized='by_file', meta={'read_with': 'int_file_summaries', 'blocks_of': 'order_id', 'kept_as': 'file_id'}) }}

-- The linter cannot follow indents inside a call block. -- noqa: disable=LT02
{% call(settings, fields) for_each_source() %}

select
    file_id,
    day,
    category,
    country,
    {%- for dimension in fields.dimensions %}
        {{ dimension }},
    {%- endfor %}
    {{ block_of('order_number') }} as block,
    {{ bitmap_of('order_number') }} as orders
from {{ ref('sales_lake', 'int_batch_rows') }}
where has_blocks and status_code = {{ status_code('sale') }} and order_number is not null
group by file_id, day, category, country, block{% for dimension in fields.dimensions %}, {{ dimension }}{% endfor %}

{% endcall %}
