{% macro start_model() %}
    {% do sales_lake.open_session() %}
    {% do run_hooks(pre_hooks, inside_transaction=false) %}
    {% do run_hooks(pre_hooks) %}
{% endmacro %}


{% macro finish_model(relation, message=none) %}
    {% do adapter.ensure_transaction() %}
    {% do run_hooks(post_hooks) %}
    {% do persist_docs(relation, model) %}
    {% do adapter.commit() %}
    {% do run_hooks(post_hooks, inside_transaction=false) %}
    {% do store_raw_result('main', message=message, code='OK', rows_affected=none) if message %}
{% endmacro %}
