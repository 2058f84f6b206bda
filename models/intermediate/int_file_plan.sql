with files as (
    select
        *,
        regexp_replace(path, '[^/]*$', '') as folder
    from {{ ref('stg_files') }}
    where kind = 'data'
),

folder_keys as (
    select
        folder,
        {{ partition_keys('folder') }} as partition_keys
    from (select distinct files.folder from files) as distinct_folders
),

folders as (
    select
        *,
        {{ partition_day('partition_keys') }} as partition_day,
        {{ key_types('partition_keys') }} as key_types
    from folder_keys
)

select
    files.file_id,
    files.path,
    files.location,
    files.size_bytes,
    files.modified_at,
    folders.partition_keys,
    folders.partition_day,
    folders.key_types,
    -- Null outside the partitions, and in one like date=2024-01-04_old.
    case
        when folders.partition_day is not null or not regexp_matches(folders.key_types, '^{}$|"(date|dt|ds)":')
            then cast(folders.partition_keys as varchar)
    end as partition_name,
    {%- for fact in ['row_count', 'schema_id', 'file_columns', 'has_int96', 'first_day', 'last_day', 'only_day'] %}
        footers.{{ fact }},
    {%- endfor %}
    footers.is_sampled and {{ needs_sample() }} as needs_sample,
    {{ needs_rows() }} as needs_rows,
    -- One query can read all the files that share this key.
    hash(
        footers.schema_id, folders.key_types, footers.row_count = 0,
        footers.only_day is null, folders.partition_day is null
    ) as batch_key
from files
inner join folders on files.folder = folders.folder
inner join {{ ref('int_file_footers') }} as footers on files.file_id = footers.file_id
