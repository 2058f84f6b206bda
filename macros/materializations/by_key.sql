{#- Keeps a table of the keys that repeat in a by_file model. It recomputes the keys that occur in a
    file that came or went, in one transaction. -#}
{% materialization by_key, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set key, rows = model.config.meta.key, sales_lake.last_built(model.config.meta.rows) %}
    {% set filter = key ~ ' in (select ' ~ key ~ ' from changed_keys)' %}
    {% do sales_lake.start_model() %}

    {% set files = sales_lake.compare_ranked_files() %}
    {% set is_whole = files.changed >= files.kept or should_full_refresh() or load_cached_relation(relation) is none %}
    {% if is_whole or files.changed %}
        {% do sales_lake.repeated_keys_in(rows, key) if is_whole and files.wanted %}
        {% call statement('main') %}
            {% if is_whole %}
                create or replace table {{ relation }} as
            {% else %}
                create or replace temp table changed_keys as
                {% for table in (rows, relation) %}
                    select {{ key }} from {{ table }} where file_id in (select file_id from ranked_files where is_changed)
                    {{ 'union' if loop.first else ';' }}
                {% endfor %}
                delete from {{ relation }} where {{ filter }};
                insert into {{ relation }}
            {% endif %}
            {{ sql.replace(sales_lake.in_changed_keys(), filter if files.wanted else 'false') }}
            ;
            delete from {{ sales_lake.state_table('files_done') }} where model = '{{ model.unique_id }}';
            insert into {{ sales_lake.state_table('files_done') }}
            select '{{ model.unique_id }}', file_id, logic, '{{ invocation_id }}' from ranked_files where logic is not null
        {% endcall %}
    {% endif %}

    {% do sales_lake.finish_model(relation, '{:,} files'.format(files.changed)) %}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


{% macro compare_ranked_files() %}
    {#- Leaves the temporary table ranked_files, in which a file that is gone has no logic. -#}
    {% set logic = sales_lake.model_logic(except=sales_lake.parent_tables() | map(attribute='name') | list) %}
    {% set sql %}
        create or replace temp table ranked_files as
        select file_id, wanted.logic, wanted.logic is distinct from known.logic as is_changed
        from (
            select file_id, logic || '{{ logic }}' as logic
            from {{ sales_lake.files_done(model.config.meta.rows) }}
            semi join {{ sales_lake.last_built('stg_files') }} using (file_id)
            where {{ sales_lake.is_change_feed() }}
        ) as wanted
        full join {{ sales_lake.files_done(model.unique_id) }} as known using (file_id);
        select count(logic) as wanted, count(*) filter (not is_changed) as kept, count(*) filter (is_changed) as changed
        from ranked_files
    {% endset %}
    {% do return(run_query(sql).rows[0]) %}
{% endmacro %}


{% macro repeated_keys_in(rows, key) %}
    {#- Counting a range of keys at a time takes less time, and far less memory, than all at once. -#}
    {% set sql %}
        select min({{ key }})
        from (
            select {{ key }}, ntile((select least(count(*) // 4000000 + 1, 32) from {{ rows }})) over (order by {{ key }}) as part
            from (select {{ key }} from {{ rows }} using sample 1 percent (system)) where {{ key }} is not null
        )
        where part > 1 group by part order by 1
    {% endset %}
    {% set bounds = [none] + run_query(sql).columns[0].values() | list + [none] %}
    {% for low in bounds[:-1] %}
        {% set high = bounds[loop.index] %}
        {% set sql %}
            {{ 'create or replace temp table changed_keys as' if loop.first else 'insert into changed_keys' }}
            select {{ key }} from {{ rows }}
            where true
                {{ 'and {} >= {}'.format(key, low) if low is not none }}
                {{ 'and {} < {}'.format(key, high) if high is not none }}
            group by {{ key }} having count(*) > 1
        {% endset %}
        {% do run_query(sql) %}
    {% endfor %}
{% endmacro %}


{% macro in_changed_keys() -%}
    /* changed keys */ true
{%- endmacro %}
