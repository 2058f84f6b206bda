{#- Replaces the days or months of a table whose inputs changed, in one transaction. -#}
{% materialization by_period, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set period = model.config.meta.period %}
    {% set done = sales_lake.state_table('periods_done') ~ " where model = '" ~ model.unique_id ~ "'" %}
    {% do sales_lake.start_model() %}

    {% set shape = sales_lake.types_of(sql) %}
    {% if should_full_refresh() or load_cached_relation(relation) is none
        or shape.items() | list != sales_lake.types_of(relation).items() | list %}
        {% if config.get('contract').enforced %}
            {% do get_assert_columns_equivalent(sql) %}
        {% endif %}
        {% do sales_lake.fit_table(relation, sql, replace=true) %}
        {% do sales_lake.run_in_transaction('delete from ' ~ done) %}
    {% endif %}

    {% set plan %}
        create or replace temp table changed_periods as
        select period, wanted.signature
        from ({{ sales_lake.period_signatures(period) }}) as wanted
        full join (select period, signature from {{ done }}) as built using (period)
        where wanted.signature is distinct from built.signature;
        -- Over large tables a month at a time, so that memory does not grow with the history.
        select min(period) as first_day, {{ 'last_day' if period == 'month' }}(max(period)) as last_day, count(*) as periods
        from changed_periods
        group by case when ({{ sales_lake.largest_parent_rows() }}) > 2000000 then date_trunc('month', period) end
        order by first_day
    {% endset %}
    {% set steps = run_query(plan).rows %}
    {% if steps %}
        {% call statement('main') %}
            delete from {{ relation }} where {{ period }} in (select period from changed_periods);
            delete from {{ done }} and period in (select period from changed_periods);
            insert into {{ sales_lake.state_table('periods_done') }}
            select '{{ model.unique_id }}', period, signature from changed_periods where signature is not null
        {% endcall %}
    {% endif %}
    {% for step in steps %}
        {% set filter = "\\1 between date '" ~ step.first_day ~ "' and date '" ~ step.last_day
            ~ "' and date_trunc('" ~ period ~ "', \\1) in (select period from changed_periods)" %}
        {% call statement('main') %}
            insert into {{ relation }}
            select * from ({{ modules.re.sub('/\\* changed periods of (\\S+) \\*/ true', filter, sql) }}
            ) where {{ filter.replace('\\1', period) }}
        {% endcall %}
    {% endfor %}

    {% do sales_lake.finish_model(relation, '{:,} {}s'.format(steps | sum('periods'), period)) %}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


{% macro in_changed_periods(column) -%}
    /* changed periods of {{ column }} */ true
{%- endmacro %}


{% macro period_signatures(period) %}
    {#- A period's signature changes with its inputs in that period, with the inputs that have
        no periods, and with the model's SQL. -#}
    {% set follows = model.config.meta.get('follows') %}
    {% set parents = sales_lake.parent_tables() %}
    {% set periodic = parents | selectattr('config.meta.period', 'defined') | list %}
    {% if not periodic %}
        {% do sales_lake.refuse(model.name ~ ' is by_period, so it must select from a model that has config.meta.period.') %}
    {% endif %}
    {% set logic = sales_lake.model_logic(except=(parents if follows else periodic) | map(attribute='name') | list) %}
    select date_trunc('{{ period }}', day)::date as period, sum(hash(hash(signature, parent, '{{ logic }}'))) as signature
    from (
        {% for parent in periodic %}
            {% set grain = parent.config.meta.period %}
            {{ 'union all' if not loop.first }}
            select
                unnest(range(period, period + interval 1 {{ grain }}, interval 1 day)) as day,
                signature, '{{ parent.name }}' as parent
            from (
                {% if parent.config.materialized == 'by_period' %}
                    select period, signature from {{ sales_lake.state_table('periods_done') }}
                    where model = '{{ parent.unique_id }}' and exists (from {{ sales_lake.relation_of(parent) }})
                {% else %}
                    select {{ grain }} as period, sum(hash(hash(parent))) as signature
                    from {{ sales_lake.relation_of(parent) }} as parent group by all
                {% endif %}
            )
        {% endfor %}
    )
    group by all
{% endmacro %}


{% macro largest_parent_rows() -%}
    select max(estimated_size) from duckdb_tables() where table_name in (
        {%- for parent in sales_lake.parent_tables() %}{{ sales_lake.text(parent.alias) }}, {% endfor %}null
    )
{%- endmacro %}
