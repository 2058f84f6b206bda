{% macro has_plugin() %}
    {% do return('sales_lake' in (target.get('plugins') or []) | map(attribute='alias') | list) %}
{% endmacro %}


{% macro call_plugin(action) %}
    {#- Runs a function of src/sales_lake/plugin.py and returns its result, or none under a
        profile without the plugin. store_relation is the one way from Jinja into a plugin. -#}
    {% set request = {'arguments': kwargs, 'result': none} %}
    {% if execute and sales_lake.has_plugin() %}
        {% do adapter.store_relation('sales_lake', none, [], '', action, request) %}
    {% endif %}
    {% do return(request.result) %}
{% endmacro %}


{% macro connect_to(place) %}
    {% if place.startswith('s3://') %}
        {% do sales_lake.call_plugin('connect_s3', url=place) %}
    {% endif %}
{% endmacro %}
