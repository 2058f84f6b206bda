{#- dbt builds a table under another name, renames two and drops one. DuckDB can replace it in one
    statement and one transaction, in half the time. Any model that asks for more goes dbt's way. -#}
{% materialization table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {% set relation, existing = this.incorporate(type='table'), load_cached_relation(this) %}
    {% if not sales_lake.is_plain_table() or existing and not existing.is_table %}
        {% do return(dbt.materialization_table_duckdb()) %}
    {% endif %}
    {% do sales_lake.start_model() %}
    {% do get_assert_columns_equivalent(sql) if config.get('contract').enforced %}
    {% do sales_lake.run_in_transaction('create or replace table ' ~ relation ~ ' as (\n' ~ sql ~ '\n)') %}
    {% do sales_lake.finish_model(relation) %}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


{% macro is_plain_table() %}
    {% for name in (
        'indexes', 'grants', 'sql_header', 'table_properties', 'partitioned_by', 'partition_by', 'sorted_by', 'sort_by'
    ) if config.get(name) %}
        {% do return(false) %}
    {% endfor %}
    {% set has_constraints = model.constraints or model.columns.values() | selectattr('constraints') | list %}
    {% do return(model.language == 'sql' and not has_constraints) %}
{% endmacro %}
