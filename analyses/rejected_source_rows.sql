{{ config(enabled=target.type == 'duckdb') }}

-- The rejected rows themselves, as JSON. It reads only the files that rejected_rows names.
-- depends_on: {{ ref('int_file_plan') }}
with batch as (
    {{ rows_of_files('select path from ' ~ ref('rejected_rows')) }}
),

judged as (
    {{ row_rules() }}
)

select
    files.path,
    judged.file_row,
    judged.status as reason,
    judged.source_row
from judged
inner join {{ ref('int_file_plan') }} as files on judged.file_id = files.file_id
anti join {{ ref('int_repeated_keys') }} as versions
    on judged.file_id = versions.file_id and judged.file_row = versions.file_row and versions.is_superseded
where judged.status in (select rejections.reason from {{ ref('rejected_rows') }} as rejections)
order by files.path, judged.file_row
