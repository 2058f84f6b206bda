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
        on table_folders.folder in ('', classified.path)
            or left(classified.path, length(table_folders.folder) + 1) = table_folders.folder || '/'
    where classified.kind = 'data'
    having count(*) > 0
),

rereads as (
    select * from {{ rereads() }} as requests
),

{% set logic = scan_logic() -%}

versions as (
    select
        {{ stable_id(
            "concat_ws('|', classified.path, size_bytes, " ~ epoch_microseconds('modified_at') ~ ", '" ~ logic ~ "',"
            ~ " hash('a change of the hash of ids is a change of logic'), rereads.requested_by,"
            ~ " (select max(requested_by) from rereads where path is null))"
        ) }} as file_id,
        classified.*,
        '{{ logic }}' as logic,
        '{{ invocation_id }}' as build_id,
        0 as batch_key
    from classified
    left join rereads on classified.path = rereads.path
)

select * from versions
{{ unless_any('problems', 'versions') }}
