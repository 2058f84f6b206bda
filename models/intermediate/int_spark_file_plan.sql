with files as (
    select
        *,
        transform(
            regexp_extract_all(path, '(?:^|/)([^/=]+=[^/]*)(?=/)'),
            folder -> struct(
                lower({{ spark_decoded("substring_index(folder, '=', 1)") }}) as key,
                nullif({{ spark_decoded("substr(folder, instr(folder, '=') + 1)") }}, '__HIVE_DEFAULT_PARTITION__') as value
            )
        ) as key_list
    from {{ ref('stg_files') }}
    where kind = 'data'
),

keyed as (
    select
        *,
        map_from_entries(key_list) as partition_keys
    from files
),

-- A footer starts with the schema, which the bytes 00 16 end, and goes on with the number of rows.
footers as (
    select
        location,
        regexp_extract(footer, '^((?:..)*?)0016(..)', 1) as schema_bytes,
        regexp_extract(footer, '^((?:..)*?)0016(..)', 2) = '00' as is_empty
    from ({{ spark_footers(ref('stg_files')) }})
),

-- The scan knows a file only by its URL.
urls as (
    select
        {{ spark_location() }} as location,
        regexp_replace(input_file_name(), '^file:/+', 'file:/') as url
    from lake_listing
),

dated as (
    select
        keyed.*,
        {{ partition_day('partition_keys') }} as partition_day,
        footers.schema_bytes,
        footers.is_empty
    from keyed
    left join footers on keyed.location = footers.location
)

select
    file_id,
    path,
    location,
    urls.url,
    size_bytes,
    partition_keys,
    partition_day,
    case
        when
            partition_day is not null
            or size(key_list) > 0 and not arrays_overlap(map_keys(partition_keys), array('date', 'dt', 'ds'))
            then to_json(array_sort(key_list))
    end as partition_name,
    cast(null as bigint) as row_count,
    is_empty is not true as has_rows,
    row_number() over (order by size_bytes desc, path asc) <= 4 and {{ needs_sample() }} as needs_sample,
    {{ needs_rows() }} as needs_rows,
    -- Large files have no schema_bytes, so each is described by itself.
    xxhash64(coalesce(nullif(schema_bytes, ''), path), map_keys(partition_keys), partition_day is null) as batch_key
from dated
inner join urls using (location)
