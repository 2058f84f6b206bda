{% macro start_build() %}
    {% if sales_lake.is_building() %}
        {% if flags.EMPTY or invocation_args_dict.get('sample') %}
            {% do sales_lake.refuse(
                '--empty and --sample would look like a lake that lost its rows. '
                'For a quick trial use `dbt build --target ci`; in another project add `--exclude package:sales_lake+`.'
            ) %}
        {% endif %}
        {% do sales_lake.check_settings() %}
        {% do adapter.dispatch('start_build', 'sales_lake')() %}
    {% endif %}
{% endmacro %}


{% macro is_building() %}
    {#- Hooks are also rendered by commands that must write nothing, and for a consumer's own models. -#}
    {% if not execute or flags.WHICH not in ('build', 'run') %}
        {% do return(false) %}
    {% endif %}
    {#- `dbt retry` is the one way to run with an empty selection. -#}
    {% if not selected_resources %}
        {% do return(true) %}
    {% endif %}
    {% for id in selected_resources if id.startswith('model.') %}
        {% if id.startswith('model.sales_lake.') or graph.nodes[id].config.materialized in ('by_file', 'by_period') %}
            {% do return(true) %}
        {% endif %}
    {% endfor %}
    {% do return(false) %}
{% endmacro %}


{% macro duckdb__start_build() %}
    {% do sales_lake.create_state() %}
    {% do sales_lake.check_places() %}
    {% do sales_lake.apply_guardrails() %}
    {% do sales_lake.forget_demo_history() if not sales_lake.is_demo() %}
    {% set settings = {} %}
    {% for name in sales_lake.setting_definitions() %}
        {% do settings.update({'sales_' ~ name: sales_lake.setting(name)}) %}
    {% endfor %}
    {% set sql %}
        update {{ sales_lake.state_table('builds') }} set status = 'interrupted' where status = 'running';
        insert into {{ sales_lake.state_table('builds') }} by name
        select
            '{{ invocation_id }}' as build_id,
            timestamptz '{{ run_started_at }}' as started_at,
            '{{ flags.WHICH }}' as command,
            'running' as status,
            {{ sales_lake.text('demo' if sales_lake.is_demo() else sales_lake.lake_root()) }} as source,
            current_setting('memory_limit') as memory_limit,
            current_setting('threads') as threads,
            current_setting('temp_directory') as temp_directory,
            current_setting('max_temp_directory_size') as max_temp_size,
            {{ sales_lake.text(tojson(settings)) }} as settings
    {% endset %}
    {% do run_query(sql) %}
    {% if 'model.sales_lake.stg_files' in selected_resources %}
        {% do sales_lake.load_missing_seeds() %}
        {% if sales_lake.is_demo() %}
            {% do sales_lake.write_demo_lake() %}
        {% endif %}
        {% if flags.FULL_REFRESH %}
            {% do sales_lake.request_reread('select null') %}
        {% endif %}
    {% endif %}
{% endmacro %}
