{#- Writes each mart that the model lists to <sales_export>/<mart>.parquet, unless the file is
    there as it was left and the mart has not changed. The model's table records what was written. -#}
{% materialization export, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set written = [] %}
    {% do sales_lake.start_model() %}
    {% set is_tested = sales_lake.are_marts_tested() %}
    {% if is_tested %}
        {% set folder = sales_lake.export_folder() %}
        {% do sales_lake.connect_to(folder) %}
        {% set files %}
            select
                marts.*, {{ sales_lake.text(folder) }} || '/' || mart || '.parquet' as location,
                size as size_bytes, last_modified as modified_at
            from marts
            left join read_blob({{ sales_lake.as_pattern(sales_lake.text(folder)) }} || '/*.parquet') as files
                on parse_filename(files.filename) = mart || '.parquet'
        {% endset %}
        {% do run_query('create or replace temp table marts as ' ~ sql) %}
        {% set changed = run_query(
            files ~ (' except select * from ' ~ relation if load_cached_relation(relation) else '')
        ).rows %}
        {% do sales_lake.make_folder(folder) if changed %}
        {% for file in changed %}
            {% set mart = sales_lake.parent_tables() | selectattr('name', 'eq', file.mart) | first %}
            {#- A large mart is stored month by month already, and sorting it would take longer than writing it. -#}
            {% set order = ' order by 1, 2, 3' if file.row_count <= 2000000 else '' %}
            {% do sales_lake.write_parquet('select * from ' ~ sales_lake.relation_of(mart) ~ order, file.location) %}
            {% do written.append(file.mart) %}
        {% endfor %}
        {% do sales_lake.connect_to(folder) if written %}
        {% do sales_lake.run_in_transaction('create or replace table ' ~ relation ~ ' as ' ~ files) if written %}
    {% endif %}
    {% do sales_lake.finish_model(relation, written | length ~ ' files' if is_tested else 'untested, so not written') %}
    {% do return({'relations': [relation] if written else []}) %}
{% endmaterialization %}


{% macro are_marts_tested() %}
    {#- In `dbt build` a failed test skips what follows it. `dbt run` and a selection can leave tests out. -#}
    {% set marts = graph.nodes['model.sales_lake.exports'].depends_on.nodes %}
    {% for id, test in graph.nodes.items() if selected_resources and id.startswith('test.') and id not in selected_resources %}
        {% if test.config.enabled and test.depends_on.nodes | select('in', marts) | list %}
            {% do return(false) %}
        {% endif %}
    {% endfor %}
    {% do return(flags.WHICH == 'build') %}
{% endmacro %}


{% macro write_parquet(select, location) %}
    {#- The file is written under another name and then renamed, so a reader never sees part of it. -#}
    {% do run_query(
        'copy (' ~ select ~ ') to ' ~ sales_lake.text(location)
        ~ ' (format parquet, compression zstd, row_group_size 100000, write_bloom_filter false, use_tmp_file true)'
    ) %}
{% endmacro %}


{% macro mart_digest(mart) -%}
    select
        '{{ mart.identifier }}' as mart,
        count(*) as row_count,
        concat(sum(hash(hash(mart))), {{ "' ', typeof(any_value(mart))" }}) as digest
    from {{ mart }} as mart
{%- endmacro %}
