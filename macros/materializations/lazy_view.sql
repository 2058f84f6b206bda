{#- A view that is bound when it is queried, so that building it opens no file and cannot fail on one. -#}
{% materialization lazy_view, adapter='duckdb' %}
    {% set relation = this.incorporate(type='view') %}
    {% do sales_lake.run_in_transaction('create or replace view ' ~ relation ~ ' with (defer_binding) as ' ~ sql) %}
    {% do sales_lake.finish_model(relation) %}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}
