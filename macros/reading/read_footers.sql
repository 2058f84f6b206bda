{% macro read_footers() %}
    {#- The batch as one row for each file's footer. -#}
    {% set sql %}
        set variable footer_patterns = (
            select coalesce(list({{ sales_lake.as_pattern('location') }}), ['']) from batch_files where size_bytes < 2000
        );
        set variable footer_patterns = (
            select list({{ sales_lake.as_pattern('location') }}) from batch_files
            where location not in (
                -- An empty data frame is saved with no columns at all, which DuckDB cannot open.
                -- Its footer follows the magic bytes directly and has a schema of one element.
                select filename from read_blob(getvariable('footer_patterns'))
                where hex(content[:8]) like '5041523115__191C' and content[-4:] = 'PAR1'
            )
        );
        select getvariable('footer_patterns') is not null
    {% endset %}
    select batch_files.file_id, footers.*
    from batch_files
    left join (
        select
            parquet_file_metadata[1].file_name as location,
            parquet_file_metadata[1].num_rows as row_count,
            parquet_schema as schema_nodes,
            parquet_metadata as column_chunks
        from {{ "parquet_full_metadata(getvariable('footer_patterns'))" if sales_lake.value_of(sql) else sales_lake.no_footers() }}
    ) as footers on batch_files.location = footers.location
{% endmacro %}


{% macro no_footers() -%}
    (
        select
            null::struct(file_name varchar, num_rows bigint)[] as parquet_file_metadata,
            null::struct(name varchar, type varchar, num_children bigint, duckdb_type varchar)[] as parquet_schema,
            null::struct(
                path_in_schema varchar, type varchar, num_values bigint, stats_null_count bigint,
                stats_min_value varchar, stats_max_value varchar
            )[] as parquet_metadata
    )
{%- endmacro %}
