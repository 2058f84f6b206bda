{% macro check_files() %}
    {% do sales_lake.connect_to(sales_lake.lake_root()) %}
    {% set scan = 'int_file_rows' if sales_lake.needs_rows() else 'int_file_summaries' %}
    {% set sql %}
        select path, {{ sales_lake.as_pattern('location') }} as pattern from {{ sales_lake.built_or_refuse('int_file_plan') }}
        where row_count > 0 and file_id not in (select file_id from {{ sales_lake.files_done(scan) }})
        order by path
    {% endset %}
    {% for file in run_query(sql) %}
        {% do log('Reading ' ~ file.path, info=true) %}
        {% do run_query(
            'select max(hash(columns(*))) from read_parquet(' ~ sales_lake.text(file.pattern)
            ~ ', hive_partitioning = false)'
        ) %}
    {% endfor %}
    {% do log('Every file that the build has yet to read is whole.', info=true) %}
{% endmacro %}
