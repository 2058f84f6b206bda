{% macro state_table(name) %}
    {% set gate = graph.nodes['model.sales_lake.int_gate'] if execute else this %}
    {% do return(api.Relation.create(gate.database, gate.schema, name)) %}
{% endmacro %}


{% macro files_done(model_id) -%}
    {%- set model_id = model_id if '.' in model_id else 'model.sales_lake.' ~ model_id -%}
    (select * from {{ sales_lake.state_table('files_done') }} where model = '{{ model_id }}')
{%- endmacro %}


{% macro create_state() %}
    {% set format_version = 1 %}
    {% set sql %}
        create schema if not exists {{ sales_lake.state_table('format').without_identifier() }};
        create table if not exists {{ sales_lake.state_table('format') }} as select {{ format_version }} as version;
        select version from {{ sales_lake.state_table('format') }}
    {% endset %}
    {% set found = sales_lake.value_of(sql) %}
    {% if found != format_version %}
        {% do sales_lake.refuse(
            'This database holds Sales Lake state in format ' ~ found ~ ', and this release reads format ' ~ format_version
            ~ '. Upgrade Sales Lake, or point SALES_DATABASE at a new file.'
        ) %}
    {% endif %}
    {% set sql %}
        create table if not exists {{ sales_lake.state_table('files_done') }} (
            model varchar, file_id bigint, logic varchar, build_id varchar
        );
        create table if not exists {{ sales_lake.state_table('periods_done') }} (
            model varchar, period date, signature hugeint
        );
        create table if not exists {{ sales_lake.state_table('rereads') }} (
            path varchar, requested_by varchar
        );
        create table if not exists {{ sales_lake.state_table('builds') }} (
            build_id varchar, started_at timestamptz, command varchar, status varchar, source varchar,
            files_read bigint, rows_read bigint, bytes_read bigint, seconds double,
            peak_memory_bytes bigint, peak_spill_bytes bigint, memory_limit varchar, threads integer,
            temp_directory varchar, max_temp_size varchar, tests_passed integer, tests_failed integer,
            failed_nodes varchar, settings varchar
        )
    {% endset %}
    {% do run_query(sql) %}
{% endmacro %}


{% macro holds_real_data() %}
    {% do return(adapter.dispatch('holds_real_data', 'sales_lake')()) %}
{% endmacro %}


{% macro duckdb__holds_real_data() %}
    {% set sql %}
        select arg_max(source, started_at) != 'demo'
        from {{ sales_lake.state_table('builds') }}
        where status = 'success' or (source != 'demo' and files_read is distinct from 0)
    {% endset %}
    {% do return(sales_lake.value_of(sql)) %}
{% endmacro %}
