{{ config(materialized='ephemeral') }}

with superseded as (
    select
        file_id,
        cell_id,
        count(*) as row_count,
        sum(gross_amount) as gross_amount,
        sum(discount_amount) as discount_amount,
        sum(discount_rate) as discount_rate,
        sum(hash(hash(file_id, file_row))) as digest
    from {{ ref('int_repeated_keys') }}
    where is_superseded and {{ is_change_feed() }} and {{ in_changed_periods('day') }}
    group by file_id, cell_id
)

select
    summaries.file_id,
    summaries.day,
    summaries.cell_id,
    {%- for name in ['category', 'country'] + dimension_columns() %}
        summaries.{{ name }},
    {%- endfor %}
    summaries.min_currency,
    summaries.max_currency,
    summaries.status,
    summaries.is_whole_order,
    {%- for name in ['row_count', 'gross_amount', 'discount_amount', 'discount_rate'] %}
        summaries.{{ name }} - coalesce(superseded.{{ name }}, 0) as {{ name }},
    {%- endfor %}
    superseded.row_count as superseded_rows,
    superseded.digest as superseded_digest
from {{ ref('int_file_summaries') }} as summaries
left join superseded on summaries.file_id = superseded.file_id and summaries.cell_id = superseded.cell_id
where {{ in_changed_periods('summaries.day') }}
