{#- Runs a model's SELECT over the files that it has not read yet, a batch at a time, and deletes
    the rows of files that are gone. Each batch commits with its record, so a long load resumes. -#}
{% materialization by_file, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set reader = sales_lake[model.config.meta.get('reader', 'read_columns')] %}
    {% set logic = sales_lake.model_logic(except=[model.config.meta.get('files', 'int_file_plan')]) %}
    {% do sales_lake.start_model() %}
    {% do sales_lake.require_current_listing() %}
    {% set is_new = sales_lake.forget_files(relation, logic) %}

    {% do run_query('create or replace temp table unread_files as ' ~ sales_lake.unread_files(model)) %}
    {% set batches = run_query(
        'select batch_number, any_value(batch_key) as batch_key, count(*) as files from unread_files group by all order by 1'
    ).rows %}
    {% for batch in batches or ([{'batch_number': 0}] if is_new else []) %}
        {% do sales_lake.open_batch('select * from unread_files where batch_number = ' ~ batch.batch_number) %}
        {% do run_query('create or replace temp view batch as ' ~ reader()) %}
        {% if loop.changed(batch.batch_key) %}
            {% do sales_lake.fit_table(relation, sql, replace=is_new and loop.first) %}
        {% endif %}
        {% call statement('main') %}
            insert into {{ relation }} by name ({{ sql }}
            );
            {{ sales_lake.fail_if_batch_changed() }};
            insert into {{ sales_lake.state_table('files_done') }}
            select '{{ model.unique_id }}', file_id, '{{ logic }}', '{{ invocation_id }}'
            from {{ 'batch_files' if batches else '(select 0 as file_id)' }}
        {% endcall %}
        {% do adapter.commit() %}
        {% if loop.length > 1 %}
            {% do log(
                '{}: read {:,} of {:,} files'.format(
                    model.name, batches[:loop.index] | sum('files'), batches | sum('files')
                ),
                info=true
            ) %}
        {% endif %}
    {% endfor %}

    {% do sales_lake.finish_model(relation, '{:,} files'.format(batches | sum('files'))) %}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


{% macro batch() %}
    {#- What a by_file model selects from. file_plan() puts the list of files before it in the graph. -#}
    {% do sales_lake.file_plan() %}
    {% do return('batch') %}
{% endmacro %}


{% macro file_plan() %}
    {% do return(adapter.dispatch('file_plan', 'sales_lake')()) %}
{% endmacro %}


{% macro duckdb__file_plan() %}
    {% do return(ref('sales_lake', 'int_file_plan')) %}
{% endmacro %}
