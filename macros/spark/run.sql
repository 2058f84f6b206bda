{% macro spark__check_engine_settings(values) %}
    {% for name, remedy in {
        'freeze_before': 'it recomputes every day from the files',
        'iceberg_catalog': 'publish from a DuckDB target',
        'memory_limit': 'use sales_spark_memory',
        'duckdb_threads': 'use sales_spark_master, such as local[4]',
        'temp_directory': "use Spark's SPARK_LOCAL_DIRS",
        'max_temp_size': 'it has no cap on spill space',
    }.items() if values[name] %}
        {% do sales_lake.refuse('Spark cannot honour sales_' ~ name ~ ': ' ~ remedy ~ '.') %}
    {% endfor %}
{% endmacro %}


{% macro spark__start_build() %}
    {% do sales_lake.check_places() %}
    {% if sales_lake.is_demo() %}
        {% do log('Reading the demo lake, which `dbt build` writes on the dev target.', info=true) %}
    {% endif %}
    {#- The profile's catalog starts empty, but the last run's files are still in its work folder. -#}
    {% if run_query('set spark.sql.warehouse.dir').rows[0][1].endswith('/sales_lake_work') %}
        {% for schema in (target.schema, sales_lake.state_table('int_gate').schema) %}
            {% do run_query('drop schema if exists ' ~ schema ~ ' cascade') %}
            {% do run_query('create schema ' ~ schema) %}
        {% endfor %}
    {% endif %}
    {% do run_query('set time zone ' ~ sales_lake.text(sales_lake.setting('timezone'))) %}
{% endmacro %}


{% macro spark__holds_real_data() %}
    {% do return(false) %}
{% endmacro %}


{% macro spark__end_build(results) %}
    {% set errors = results | selectattr('status', 'eq', 'error') | map(attribute='message') | join('\n') %}
    {% for code, advice in {
        'PATH_NOT_FOUND': 'sales_source does not exist, or a file vanished during the build.',
        'UNRESOLVED_COLUMN': 'A file lacks a column. Map it in sales_columns, or list it in sales_optional_columns.',
        'PARQUET_TYPE_ILLEGAL': 'Spark cannot read a column of this type. The DuckDB targets can.',
    }.items() if code in errors %}
        {% do log(advice, info=true) %}
    {% endfor %}
    {% set built = results | selectattr('status', 'eq', 'success') | map(attribute='node.name') | list %}
    {% if 'exports' in built and sales_lake.are_marts_tested() %}
        {% set rejected = sales_lake.value_of('select sum(row_count) from ' ~ sales_lake.last_built('rejected_rows')) %}
        {% if rejected %}
            {% do exceptions.warn(
                'Rejected rows: ' ~ rejected ~ '. The export rejected_rows.parquet lists their files and reasons.'
            ) %}
        {% endif %}
        {% do log('Results: ' ~ sales_lake.export_folder(), info=true) %}
    {% endif %}
{% endmacro %}


{% macro spark__last_accepted() %}
    {#- The gate as it was at the last export, which is all the state that Spark keeps. Spark fails on
        a path that matches nothing, so a marker is written beside it first. -#}
    {% if not sales_lake.is_building() %}
        {% do return(none) %}
    {% endif %}
    {% set folder = sales_lake.export_folder() ~ '/_state' %}
    {% do run_query('insert overwrite directory ' ~ sales_lake.text(folder ~ '/marker') ~ ' using csv select 1') %}
    {% set files = sales_lake.spark_files('binaryFile', folder, ['marker', 'gate.parquet']) %}
    {% set exists = sales_lake.value_of('select count(*) from ' ~ files ~ " where path like '%.parquet'") %}
    {% do return(sales_lake.spark_files('parquet', folder, ['gate.parquet']) if exists else none) %}
{% endmacro %}
