{{ config(materialized='ephemeral') }}

{%- set fields = sales_lake.fields() %}

with superseded as (
    select
        readings.file_id,
        versions.cell_id,
        {%- for each in fields.feed_sums %}
            sum(versions.{{ each.column }}) as {{ each.column }},
        {%- endfor %}
        count(*) as row_count,
        sum(hash(hash(versions.version_id, versions.row_position))) as digest
    from {{ ref('sales_lake', 'int_repeated_keys') }} as versions
    inner join {{ source('state', 'readings') }} as readings
        on versions.version_id = readings.version_id and readings.model = 'model.sales_lake.int_file_summaries'
    where {{ settings().is_change_feed }} and versions.is_superseded and {{ in_changed_periods('versions.day') }}
    group by all
)

select
    summaries.* replace (
        {%- for each in fields.feed_sums %}
            summaries.{{ each.column }} - coalesce(superseded.{{ each.column }}, 0) as {{ each.column }},
        {%- endfor %}
        summaries.row_count - coalesce(superseded.row_count, 0) as row_count
    ),
    superseded.row_count as superseded_rows,
    superseded.digest as superseded_digest
from {{ ref('sales_lake', 'int_file_summaries') }} as summaries
left join superseded on summaries.file_id = superseded.file_id and summaries.cell_id = superseded.cell_id
where {{ in_changed_periods('summaries.day') }}
