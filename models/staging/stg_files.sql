{{ config(materialized='ephemeral') }}

with readings as (
    select
        version_id,
        any_value(file_id) filter (where model = 'model.sales_lake.int_file_summaries') as file_id,
        any_value(file_id) filter (where model = 'model.sales_lake.int_file_rows') as rows_id,
        any_value(file_id) filter (where model = 'model.sales_lake.int_file_samples') as sample_id
    from {{ source('state', 'readings') }}
    where is_current and starts_with(model, 'model.sales_lake.int_file_')
    group by version_id
)

select
    files.version_id,
    readings.file_id,
    readings.rows_id,
    readings.sample_id,
    files.dataset,
    files.role,
    files.source,
    files.lookup,
    if(files.role = 'sales', {{ shown_path('files.source', 'files.path') }}, files.path) as path,
    files.kind,
    files.size_bytes,
    files.modified_at,
    files.is_committed,
    files.row_count
from {{ source('state', 'files') }} as files
left join readings on files.version_id = readings.version_id
