{{ config(
    materialized='by_key',
    meta={
        'rows': 'int_file_rows', 'key': 'key_number', 'files': 'listed',
        'ignores': ['int_file_rows', 'files', 'readings'], 'shuffle_by': 'key_number',
    }
) }}

{%- set is_feed = settings().is_change_feed %}

-- depends_on: {{ ref('sales_lake', 'int_file_summaries') }}
with files as (
    select
        source,
        rows_id,
        version_id,
        row_number() over (order by path) as path_order
    from {{ ref('sales_lake', 'stg_files') }}
    where rows_id is not null
),

file_rows as (
    select * from {{ ref('sales_lake', 'int_file_rows') }}
    {%- if not is_feed %}
        union all by name
        select
            0 as row_position,
            0 as key_number,
            '' as key_text,
            0 as version,
            false as is_deleted
    {%- endif %}
),

versions as (
    select
        file_rows.*,
        files.source,
        files.version_id,
        files.path_order,
        file_rows.row_position = max(file_rows.row_position) over same_file_and_version as is_last_in_file
    from file_rows
    inner join files on file_rows.file_id = files.rows_id
    where
        {{ is_feed }} and file_rows.version is not null and file_rows.key_number is not null
        and {{ in_changed_keys('file_rows.key_number') }}
    window same_file_and_version as (partition by file_rows.key_number, file_rows.key_text, file_rows.version, file_rows.file_id)
)

select
    file_id,
    version_id,
    day,
    cell_id,
    row_position,
    key_number,
    {%- for each in fields().feed_sums %}
        cast({{ each.column }} as decimal(38, 12)) as {{ each.column }},
    {%- endfor %}
    row_number() over best_first > 1 as is_superseded
from versions
window
    best_first as (
        partition by source, key_number, key_text order by version desc, is_last_in_file desc, is_deleted desc, path_order desc
    )
qualify is_superseded or lead(true) over best_first
