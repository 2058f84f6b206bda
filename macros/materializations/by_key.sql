{#- Recomputes the rows of every key that occurs in a file that came or went, in one transaction. -#}
{% materialization by_key, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set key, rows = model.config.meta.key, sales_lake.last_built(model.config.meta.rows) %}
    {% set logic = local_md5(sales_lake.without_comments(sql.replace(adapter.quote(this.database), ''))) %}
    {% set done = sales_lake.state_table('files_done') ~ " where model = '" ~ model.unique_id ~ "'" %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}

    {% set plan %}
        create or replace temp table changed_files as
        select file_id, wanted.file_id is not null as is_wanted, known.logic is not distinct from '{{ logic }}' as is_known
        from (
            select file_id from {{ sales_lake.last_built('stg_files') }}
            where {{ sales_lake.is_change_feed() }} and file_id in (select file_id from {{ sales_lake.state_table('files_done') }} where model = 'model.sales_lake.{{ model.config.meta.rows }}')
        ) as wanted
        full join (select * from {{ done }}) as known using (file_id);
        select count(*) filter (is_wanted != is_known) as changed, count(*) filter (is_wanted and is_known) as kept
        from changed_files
    {% endset %}
    {% set files = run_query(plan).rows[0] %}
    {% set is_whole = files.changed > files.kept or should_full_refresh() or load_cached_relation(relation) is none %}
    {% if is_whole or files.changed %}
        {% call statement('main') %}
            {% if is_whole %}
                create or replace table {{ relation }} as {{ sql }}
            {% else %}
                create or replace temp table changed_keys as
                select {{ key }} from {{ rows }} where file_id in (select file_id from changed_files where is_wanted and not is_known)
                union
                select {{ key }} from {{ relation }} where file_id in (select file_id from changed_files where not is_wanted);
                delete from {{ relation }} where {{ key }} in (select {{ key }} from changed_keys);
                insert into {{ relation }}
                {{ sql.replace(sales_lake.in_changed_keys(), key ~ ' in (select ' ~ key ~ ' from changed_keys)') }}
            {% endif %}
            ;
            delete from {{ done }};
            insert into {{ sales_lake.state_table('files_done') }}
            select '{{ model.unique_id }}', file_id, '{{ logic }}', '{{ invocation_id }}' from changed_files where is_wanted
        {% endcall %}
    {% endif %}

    {% do sales_lake.finish_model(relation, '{:,} files'.format(files.changed)) %}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


{% macro in_changed_keys() -%}
    /* changed keys */ true
{%- endmacro %}
