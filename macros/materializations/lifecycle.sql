{% macro start_model() %}
    {% set engine = sales_lake.engine() %}
    {% do engine.start_model() %}
    {% if pre_hooks %}
        {% do run_hooks(pre_hooks, inside_transaction=false) %}
        {% do run_hooks(pre_hooks) %}
    {% endif %}
    {% do return(engine) %}
{% endmacro %}


{% macro finish_model(engine, message, type='table') %}
    {% set relation = this.incorporate(type=type) %}
    {% do adapter.ensure_transaction() %}
    {% set is_made = not engine.awaits_first_scan() %}
    {% do run_hooks(post_hooks) if is_made and post_hooks %}
    {% do persist_docs(relation, model, for_columns=type == 'table') if is_made and config.get('persist_docs') %}
    {% do adapter.commit() %}
    {% do run_hooks(post_hooks, inside_transaction=false) if is_made and post_hooks %}
    {% do engine.finish_model() %}
    {% do store_raw_result('main', message=message, code='OK', rows_affected=none) %}
    {% do return({'relations': [relation]}) %}
{% endmacro %}


{% macro merge_model() %}
    {#- In another database it could not commit with the engine's record, so it is a plain table. -#}
    {% if this.database != target.database %}
        {% do return(materialization_table_duckdb()) %}
    {% endif %}
    {% set engine = sales_lake.start_model() %}
    {% do adapter.ensure_transaction() %}
    {% set merge = engine.plan_merge(sql, should_full_refresh()) %}
    {% set has_contract = merge.is_redefined and config.get('contract').enforced %}
    {% do get_assert_columns_equivalent(sql) if has_contract %}
    {% do return(sales_lake.finish_model(engine, engine.merge(merge, get_table_columns_and_constraints() if has_contract else ''))) %}
{% endmacro %}
