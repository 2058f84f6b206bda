{{ config(materialized='lazy_view') }}

with listed as (
    select distinct
        source,
        file_id,
        path,
        day,
        status
    from {{ ref('sales_lake', 'int_gate') }}
    where is_listed and unmatched != 0 and outcome != 'filtered'
),

cells as (
    select
        summaries.*,
        listed.source,
        listed.path
    from {{ ref('sales_lake', 'int_current_summaries') }} as summaries
    inner join listed
        on
            summaries.file_id = listed.file_id
            and summaries.day is not distinct from listed.day
            and summaries.status = listed.status
)

select
    '' as lookup,
    path,
    row_count,
    [''] as sample_keys
from cells
where false
{%- for each in fields().lookups %}

    union all

    select
        '{{ each.lookup }}',
        path,
        cast(sum(row_count) as bigint),
        list_sort(list_distinct(flatten(list(unmatched_in_{{ each.lookup }}))))[:5]
    from cells
    where source = '{{ each.source }}' and unmatched & {{ each.bit }} != 0 and row_count > 0
    group by path
{%- endfor %}
