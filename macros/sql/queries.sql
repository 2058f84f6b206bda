{% macro value_of(sql) %}
    {% set rows = run_query(sql).rows %}
    {% do return(rows[0][0] if rows else none) %}
{% endmacro %}


{% macro types_of(sql) %}
    {% set types = {} %}
    {% for row in run_query('describe ' ~ sql) %}
        {% do types.update({row[0]: row[1]}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}


{% macro run_in_transaction(sql) %}
    {#- Commits with the model, unlike run_query on a connection that has no transaction yet. -#}
    {% call statement('main') %}{{ sql }}{% endcall %}
{% endmacro %}


{% macro relation_of(node) %}
    {% do return(api.Relation.create(node.database, node.schema, node.alias)) %}
{% endmacro %}


{% macro last_built(name) %}
    {#- A model's table as an earlier build left it, or none. ref() cannot look downstream. -#}
    {% set node = graph.nodes['model.sales_lake.' ~ name] if execute and model.resource_type != 'unit_test' %}
    {% do return(adapter.get_relation(node.database, node.schema, node.alias) if node else none) %}
{% endmacro %}
