{{ config(
    materialized='by_period',
    meta={'period': 'day', 'follows': 'int_gate'},
    pre_hook='{{ sales_lake.require_gate() }}'
) }}

with kept as (
    select
        summaries.*,
        summaries.status = 'sale' as is_sale
    from {{ ref('int_current_summaries') }} as summaries
    semi join {{ ref('int_gate') }} as gate
        on summaries.file_id = gate.file_id and summaries.day = gate.day and gate.is_counted
    where summaries.status in ('sale', 'return')
)

select
    day,
    {{ spelling('category') }} as category_spelling,
    {{ spelling('country') }} as country_spelling,
    {{ folded('category') }} as category_key,
    {{ folded('country') }} as country_key,
    {%- for dimension in dimension_columns() %}
        {{ dimension }},
    {%- endfor %}
    cast(sum(row_count) as bigint) as kept_rows,
    cast(sum(case when is_sale and is_whole_order then row_count else 0 end) as bigint) as whole_orders,
    cast(sum(case when is_sale then row_count else 0 end) as bigint) as total_lines,
    sum(case when is_sale then gross_amount else 0 end) as gross_revenue,
    sum(case when is_sale then discount_amount else 0 end) as discount_amount,
    sum(case when is_sale then 0 else discount_amount - gross_amount end) as returned_amount,
    sum(case when is_sale then discount_rate else 0 end) as discount_rate_sum
from kept
group by all
having sum(row_count) > 0
