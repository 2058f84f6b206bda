{{ config(materialized='by_key', meta={'key': 'key_number', 'rows': 'int_file_rows'}) }}

with files as (
    select
        file_id,
        row_number() over (order by path) as path_order
    from {{ ref('stg_files') }}
    where kind = 'data'
),

repeated as (
    select key_number
    from {{ ref('int_file_rows') }}
    where file_id in (select files.file_id from files) and version is not null and {{ in_changed_keys() }}
    group by key_number
    having count(*) > 1
)

select
    versions.*,
    row_number() over (
        partition by versions.key_number, versions.key_text
        order by versions.version desc, files.path_order desc, versions.file_row desc
    ) > 1 as is_superseded
from {{ ref('int_file_rows') }} as versions
inner join files on versions.file_id = files.file_id
where versions.key_number in (select repeated.key_number from repeated) and versions.version is not null
