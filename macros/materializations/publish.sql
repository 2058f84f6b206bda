{#- Publishes each mart that the model lists to the Iceberg catalog. src/sales_lake/iceberg/ does the work. -#}
{% materialization publish, adapter='duckdb' %}
    {% set catalog = sales_lake.setting('iceberg_catalog') %}
    {% set message = 'off' %}
    {% if catalog and sales_lake.are_marts_tested() %}
        {% set marts = {} %}
        {% for name in run_query(sql).columns[0].values() %}
            {% do marts.update({name: sales_lake.last_built(name) | string}) %}
        {% endfor %}
        {% set published = sales_lake.call_plugin(
            'publish', catalog=catalog, namespace=sales_lake.setting('iceberg_namespace'), database=target.path, marts=marts,
            builds=sales_lake.state_table('builds') | string, build_id=invocation_id,
            keep_days=sales_lake.setting('iceberg_keep_days'), replace=flags.FULL_REFRESH,
        ) %}
        {% set message = published | length ~ ' tables' %}
    {% endif %}
    {% do store_raw_result('main', message=message, code='OK', rows_affected=none) %}
    {% do return({'relations': []}) %}
{% endmaterialization %}
