{% macro name_missing_data(results) %}
    {#- dbt says only how many rows a test found. Ours say in `problem` which days they are. -#}
    {% for result in results if result.status in ('warn', 'fail') and 'missing_data' in result.node.tags
        and result.node.package_name == 'sales_lake' %}
        {% for row in run_query('select distinct problem from (' ~ result.node.compiled_code ~ '\n) order by problem') %}
            {% do sales_lake.engine().warn(row.problem, false, result.node.unique_id) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro quiet_days() -%}
    cast({{ sales_lake.settings().quiet_days | map('string') | unique | list }} as date[])
{%- endmacro %}
