{{ config(schema='state', post_hook='{{ sales_lake.wait_out_coarse_times() }}') }}

{%- set max_files = 1000000 %}

-- depends_on: {{ source('lake', 'orders') }}
with listing as (
    {{ list_files() }}
),

classified as (
    select
        *,
        {{ file_kind('path') }} as kind
    from listing
),

table_folders as (
    select distinct regexp_replace(path, {{ text(table_marker() ~ '.*') }}, '') as folder
    from listing
    where {{ matches('path', table_marker()) }}
),

problems as (
    select
        'sales_source ' || {{ text(lake_root()) }} || case
            when count(*) = 0 then ' does not exist, or is empty. Check the path, and that the lake is mounted.'
            else ' has no data files, only ignored ones. Check the path and sales_exclude.'
        end as problem
    from classified
    having count(case when kind in ('data', 'not_parquet') then 1 end) = 0

    union all

    select 'The lake has ' || count(*) || ' files, and the limit is {{ max_files }}. Compact them.' as problem
    from classified
    having count(*) > {{ max_files }}

    union all

    select
        min(path) || ' is not Parquet, so its sales would be missed (' || count(*) || ' such file(s)).'
        || ' Convert it, or leave it out with sales_exclude.' as problem
    from classified
    where kind = 'not_parquet'
    having count(*) > 0

    union all

    select
        {{ text(lake_root() ~ '/') }} || min(table_folders.folder) || ' is a Delta, Iceberg or Hudi table,'
        || ' whose folder keeps replaced files that would count twice. Export the table as plain Parquet,'
        || ' or leave the whole folder out with sales_exclude.' as problem
    from table_folders
    inner join classified
        on
            table_folders.folder in ('', classified.path)
            or left(classified.path, length(table_folders.folder) + 1) = table_folders.folder || '/'
    where classified.kind = 'data'
    having count(*) > 0
),

{% set logic = scan_logic() -%}

-- Stored rows hold DuckDB's hashes, so another hash function counts as other logic.
named as (
    select
        classified.*,
        concat_ws(
            '|', classified.path, classified.size_bytes, {{ epoch_microseconds('classified.modified_at') }},
            '{{ logic }}', hash('any text that is not very short'), of_file.requested_by, of_all.requested_by
        ) as version_name
    from classified
    left join {{ rereads() }} as of_file on classified.path = of_file.path
    left join {{ rereads() }} as of_all on of_all.path is null
),

versions as (
    select
        {{ stable_id('version_name') }} as file_id,
        path,
        location,
        size_bytes,
        modified_at,
        kind,
        '{{ logic }}' as logic,
        '{{ invocation_id }}' as build_id,
        0 as batch_key
    from named
)

select * from versions
{{ unless_any('problems', 'versions') }}
