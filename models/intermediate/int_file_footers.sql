{{ config(
    materialized='by_file',
    meta={
        'files': 'stg_files', 'where': "kind = 'data'", 'reader': 'read_footers',
        'keep_while_in': 'int_gate', 'batch_bytes': 10**11,
    }
) }}

-- The linter takes a struct's fields for qualified columns.
-- noqa: disable=RF03
-- depends_on: {{ ref('stg_files') }}
with footers as materialized (
    select
        file_id,
        row_count,
        [
            { 'name': node.name, 'type': node.duckdb_type, 'stored_as': node.type, 'children': node.num_children }
            for node in schema_nodes
        ] as nodes,
        [
            chunk for chunk in column_chunks
            if lower(chunk.path_in_schema) = {{ text(bare_column(row_expressions().order_date)) }} and chunk.num_values > 0
        ] as time_chunks
    from batch
),

schema_nodes as (
    select
        hash(nodes) as schema_id,
        unnest(nodes) as node,
        generate_subscripts(nodes, 1) as position
    from (select distinct footers.nodes from footers) as distinct_schemas
),

-- A schema is a tree, listed depth first. A node is a column of the table, and not a field of
-- one, if fewer nodes are still to come before it than before any earlier node.
counted_nodes as (
    select
        *,
        sum(coalesce(node.children, 0) - 1) over earlier as nodes_to_come
    from schema_nodes
    window earlier as (partition by schema_id order by position rows between unbounded preceding and 1 preceding)
),

marked_nodes as (
    select
        *,
        position = 2 or nodes_to_come < min(nodes_to_come) over earlier as is_column
    from counted_nodes
    window earlier as (partition by schema_id order by position rows between unbounded preceding and 1 preceding)
),

schemas as (
    select
        schema_id,
        to_json(list({
            'name': node.name,
            'folded_name': lower(node.name),
            'type': if(node.stored_as = 'BYTE_ARRAY' and node.type = 'BLOB', 'VARCHAR', node.type),
            'is_int96': node.stored_as is not distinct from 'INT96'
        } order by position) filter (where is_column)) as file_columns,
        bool_or(node.stored_as = 'INT96') as has_int96,
        bool_or(
            is_column
            and lower(node.name) = {{ text(bare_column(row_expressions().order_date)) }}
            and node.stored_as in ('INT32', 'INT64')
            and regexp_matches(node.type, '^(DATE|TIMESTAMP)')
        ) as has_time_statistics
    from marked_nodes
    group by schema_id
),

time_ranges as (
    select
        file_id,
        {{ as_day('min(chunk.stats_min_value)', 'VARCHAR') }} as first_day,
        {{ as_day('max(chunk.stats_max_value)', 'VARCHAR') }} as last_day,
        bool_and(chunk.stats_null_count is not distinct from 0) as has_no_nulls
    from (select
        footers.file_id,
        unnest(footers.time_chunks) as chunk
    from footers) as chunks
    group by file_id
    -- Only between the years 1 and 9999 do the statistics, which are text, sort as times do.
    having bool_and(coalesce(
        regexp_matches(chunk.stats_min_value || '|' || chunk.stats_max_value, '^\d{4}-[^(]*\|\d{4}-[^(]*$'), false
    ))
)

select
    footers.file_id,
    coalesce(footers.row_count, 0) as row_count,
    schemas.schema_id,
    cast(schemas.file_columns as varchar) as file_columns,
    coalesce(schemas.has_int96, false) as has_int96,
    time_ranges.first_day,
    time_ranges.last_day,
    case
        when time_ranges.first_day = time_ranges.last_day and time_ranges.has_no_nulls then time_ranges.first_day
    end as only_day,
    row_number() over (order by footers.row_count desc nulls last, footers.file_id asc) <= 4 as is_sampled
from footers
left join schemas on hash(footers.nodes) = schemas.schema_id
left join time_ranges on footers.file_id = time_ranges.file_id and schemas.has_time_statistics
