{% macro absolute_path(path) %}
    {% if not execute or path.startswith('s3://') %}
        {% do return(path.rstrip('/')) %}
    {% endif %}
    {% set path = modules.re.sub('^~(?=/|$)', env_var('HOME', '~'), path) %}
    {% set is_plain = path.startswith('/') and not modules.re.search('//|/\\.\\.?(/|$)', path) %}
    {% do return((path if is_plain else adapter.dispatch('absolute_path', 'sales_lake')(path)).rstrip('/')) %}
{% endmacro %}


{% macro duckdb__absolute_path(path) %}
    {#- SQL has no function for this, but DuckDB resolves the paths in this setting, which is
        idle while external access is on. -#}
    {% do run_query('set allowed_directories = [' ~ sales_lake.text(path) ~ ']') %}
    {% set resolved = sales_lake.value_of("select current_setting('allowed_directories')[1]") %}
    {% do run_query('reset allowed_directories') %}
    {% do return(resolved) %}
{% endmacro %}


{% macro make_folder(path) %}
    {#- A partitioned COPY of no rows creates one level of folders and nothing else. -#}
    {% set parts = path.split('/') if not path.startswith('s3://') else [] %}
    {% for part in parts if part %}
        {% do run_query(
            'copy (select 1 as a, 1 as b limit 0) to ' ~ sales_lake.text(parts[:loop.index + 1] | join('/'))
            ~ ' (format parquet, partition_by a, overwrite_or_ignore)'
        ) %}
    {% endfor %}
{% endmacro %}
