{% macro engine() %}
    {#- The Python engine, bound to the running node. store_relation is the one way from Jinja into a plugin. -#}
    {% if 'sales_lake' not in (target.get('plugins') or []) | map(attribute='alias') %}
        {% do exceptions.raise_compiler_error(
            'Sales Lake needs its Python package (pip install the same clone or git URL), and these lines in this '
            'target of your profile:\n\nplugins:\n  - module: sales_lake.plugin\n    alias: sales_lake\n'
        ) %}
    {% endif %}
    {#- The plugin starts with the first connection. -#}
    {% do run_query('select 1') if flags.WHICH not in ('build', 'run') or not invocation_args_dict.get('populate_cache') %}
    {% set found = [] %}
    {% do adapter.store_relation('sales_lake', none, found, '', '', context) %}
    {% do return(found[0]) %}
{% endmacro %}


{% macro settings() %}
    {#- There is no engine while dbt parses, so no ref() may depend on a setting. -#}
    {% do return(sales_lake.engine().settings if execute else {}) %}
{% endmacro %}


{% macro fields() %}
    {% do return(sales_lake.engine().fields if execute else {}) %}
{% endmacro %}


{% macro earlier(model_name) %}
    {#- ref() cannot look downstream, or at the model itself. -#}
    {% do return(sales_lake.engine().earlier(model_name) if execute and model.resource_type != 'unit_test' else none) %}
{% endmacro %}


{% macro batch() %}
    {% do return(source('lake', 'batch')) %}
{% endmacro %}


{% macro in_changed_periods(column) -%}
    /* changed periods of {{ column }} */ true
{%- endmacro %}


{% macro in_changed_keys(column) -%}
    /* changed keys of {{ column }} */ true
{%- endmacro %}


{% macro accepted_meta(period, shuffle_by=none) %}
    {#- The gate names every reading that counts, so its days say when the large tables behind it have changed.
        The engine takes this on trust, and so only from the models that engine/roles.py lists. -#}
    {% do return({
        'period': period, 'after': 'accepted', 'shuffle_by': shuffle_by,
        'ignores': ['int_file_summaries', 'int_file_rows', 'int_file_orders', 'int_repeated_keys', 'readings'],
    }) %}
{% endmacro %}


{% macro running_build() -%}
    (select arg_max(build_id, (status = 'running', started_at)) from {{ source('state', 'builds') }})
{%- endmacro %}
