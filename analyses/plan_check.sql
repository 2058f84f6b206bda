-- What a query on stg_orders reads and skips, from EXPLAIN ANALYZE. Compiling this runs the query.
-- Give your own with --vars '{plan_check_query: "select ... from stg_orders where ..."}'.
{%- set query = var(
    'plan_check_query',
    "select country, sum(amount) from " ~ ref('sales_lake', 'stg_orders') ~ " where order_date >= current_date - 7 group by all"
) %}
-- depends_on: {{ ref('sales_lake', 'stg_orders') }}
with scans as (
    select value as scan
    from json_tree({{ text(engine().analyzed_plan(query) if execute) }})
    where type = 'OBJECT' and (value ->> '$.extra_info.Function') = 'READ_PARQUET'
),

lake as (
    select
        count(distinct file_name) as files,
        count(distinct row(file_name, row_group_id)) as row_groups,
        list(distinct lower(split_part(path_in_schema, ', ', 1))) as column_names
    from parquet_metadata({{ engine().file_patterns() if execute }})
),

work as (
    select
        sum(cast(scan ->> '$.extra_info."Total Files Read"' as bigint)) as files_read,
        sum(cast(scan ->> '$.row_groups_scanned' as bigint)) as row_groups_read,
        string_agg(lower(scan -> '$.extra_info')) as details
    from scans
)

select
    work.files_read,
    lake.files - work.files_read as files_skipped,
    work.row_groups_read,
    lake.row_groups - work.row_groups_read as row_groups_skipped,
    list_sort(list_filter(
        lake.column_names, lambda name: not regexp_matches(work.details, '\b' || regexp_escape(name) || '\b') -- noqa: RF02
    )) as columns_skipped
from work
cross join lake
