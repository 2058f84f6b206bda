{% materialization by_file, adapter='duckdb' %}
    {% set engine = sales_lake.start_model() %}
    {#- Each batch has a transaction of its own. -#}
    {% do adapter.ensure_transaction() %}
    {% do adapter.commit() %}
    {% do return(sales_lake.finish_model(engine, engine.by_file(sql, should_full_refresh()))) %}
{% endmaterialization %}


{% materialization by_key, adapter='duckdb' %}
    {% set engine = sales_lake.start_model() %}
    {% do adapter.ensure_transaction() %}
    {% do return(sales_lake.finish_model(engine, engine.by_key(sql, should_full_refresh()))) %}
{% endmaterialization %}


{% materialization by_period, adapter='duckdb' %}
    {% do return(sales_lake.merge_model()) %}
{% endmaterialization %}


{% materialization on_change, adapter='duckdb' %}
    {% do return(sales_lake.merge_model()) %}
{% endmaterialization %}


{% materialization lazy_view, adapter='duckdb' %}
    {% set engine = sales_lake.start_model() %}
    {% do adapter.ensure_transaction() %}
    {% do return(sales_lake.finish_model(engine, engine.lazy_view(sql), 'view')) %}
{% endmaterialization %}


{% materialization export, adapter='duckdb' %}
    {% set engine = sales_lake.start_model() %}
    {% do return(sales_lake.finish_model(engine, engine.export(sql), 'view')) %}
{% endmaterialization %}


{#- Seeds with config.meta.headers are edited in spreadsheets. Other seeds load as usual. -#}
{% materialization seed, adapter='duckdb' %}
    {% if not model.config.meta.get('headers') %}
        {% do return(materialization_seed_default()) %}
    {% endif %}
    {% set engine = sales_lake.start_model() %}
    {% do adapter.ensure_transaction() %}
    {% set message = engine.load_seed() %}
    {% do store_result('agate_table', response='OK', agate_table=run_query('select * from ' ~ this ~ ' limit 10')) %}
    {% do return(sales_lake.finish_model(engine, message)) %}
{% endmaterialization %}
