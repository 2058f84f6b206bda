{#- Keeps a table of the keys that repeat in a by_file model. It recomputes the keys that occur in a
    file that came or went, in one transaction. -#}
{% materialization by_key, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set key, rows = model.config.meta.key, sales_lake.last_built(model.config.meta.rows) %}
    {% set logic = sales_lake.model_logic(except=sales_lake.parent_tables() | map(attribute='name') | list) %}
    {% set done = sales_lake.state_table('files_done') %}
    {% do sales_lake.start_model() %}

    {% set plan %}
        create or replace temp table changed_files as
        select file_id, wanted.logic, known.logic as known_logic
        from (
            select file_id, logic || '{{ logic }}' as logic
            from {{ done }} semi join {{ sales_lake.last_built('stg_files') }} using (file_id)
            where model = 'model.sales_lake.{{ model.config.meta.rows }}' and {{ sales_lake.is_change_feed() }}
        ) as wanted
        full join (select * from {{ done }} where model = '{{ model.unique_id }}') as known using (file_id);
        select
            count(logic) as wanted,
            count(*) filter (logic = known_logic) as kept,
            count(*) filter (logic is distinct from known_logic) as changed
        from changed_files
    {% endset %}
    {% set files = run_query(plan).rows[0] %}
    {% set is_whole = files.changed >= files.kept or should_full_refresh() or load_cached_relation(relation) is none %}
    {% if is_whole or files.changed %}
        {% if is_whole %}
            {% do sales_lake.repeated_keys_in(rows, key) if files.wanted %}
        {% else %}
            {% set changed_keys %}
                create or replace temp table changed_keys as
                select {{ key }} from {{ rows }} where file_id in (select file_id from changed_files where logic is distinct from known_logic)
                union
                select {{ key }} from {{ relation }} where file_id in (select file_id from changed_files where logic is distinct from known_logic)
            {% endset %}
            {% do run_query(changed_keys) %}
        {% endif %}
        {% set filter = key ~ ' in (select ' ~ key ~ ' from changed_keys)' %}
        {% call statement('main') %}
            {% if is_whole %}
                create or replace table {{ relation }} as
            {% else %}
                delete from {{ relation }} where {{ filter }};
                insert into {{ relation }}
            {% endif %}
            {{ sql.replace(sales_lake.in_changed_keys(), filter if files.wanted else 'false') }}
            ;
            delete from {{ done }} where model = '{{ model.unique_id }}';
            insert into {{ done }}
            select '{{ model.unique_id }}', file_id, logic, '{{ invocation_id }}' from changed_files where logic is not null
        {% endcall %}
    {% endif %}

    {% do sales_lake.finish_model(relation, '{:,} files'.format(files.changed)) %}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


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
            where true {{ 'and {} >= {}'.format(key, low) if low is not none }} {{ 'and {} < {}'.format(key, high) if high is not none }}
            group by {{ key }} having count(*) > 1
        {% endset %}
        {% do run_query(sql) %}
    {% endfor %}
{% endmacro %}


{% macro in_changed_keys() -%}
    /* changed keys */ true
{%- endmacro %}
