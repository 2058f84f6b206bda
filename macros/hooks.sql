{% macro start_build() %}
    {% if sales_lake.is_building() %}
        {% do sales_lake.apply_guardrails() %}
        {% set engine = sales_lake.engine() %}
        {% do engine.check_models() %}
        {% for clone in engine.clones_in_the_way() %}
            {% do adapter.drop_relation(api.Relation.create(type='view', **clone)) %}
        {% endfor %}
        {% do engine.start_build() %}
    {% endif %}
{% endmacro %}


{% macro end_build(results) %}
    {% do sales_lake.engine().end_build(results) if sales_lake.is_building() %}
    {% do sales_lake.name_missing_data(results) if execute %}
{% endmacro %}


{% macro is_building() %}
    {#- Hooks are also rendered by commands that must write nothing, and for a consumer's own models. -#}
    {% if not execute or flags.WHICH not in ('build', 'run') %}
        {% do return(false) %}
    {% endif %}
    {% for id in selected_resources if id.startswith('model.') %}
        {% set node = graph.nodes[id] %}
        {% if node.package_name == 'sales_lake' or node.config.materialized in ('by_file', 'by_period', 'on_change', 'export')
            or 'source.sales_lake.lake.orders' in node.depends_on.nodes %}
            {% do return(true) %}
        {% endif %}
    {% endfor %}
    {#- `dbt retry` is the one way to run with an empty selection. -#}
    {% do return(not selected_resources) %}
{% endmacro %}
