{% macro statuses() %}
    {% do return([
        'sale', 'return', 'filtered', 'deleted', 'missing key', 'missing version',
        'missing or unreadable amount', 'discount outside 0 to 1', 'missing or unreadable date',
    ]) %}
{% endmacro %}


{% macro status_code(name) -%}
    {#- The scan groups rows by a one-byte code, which takes a third less time than grouping by the name. -#}
    cast({{ sales_lake.statuses().index(name) }} as tinyint) /* {{ name }} */
{%- endmacro %}


{% macro status_name(code) -%}
    case {{ code }}{% for name in sales_lake.statuses() %} when {{ loop.index0 }} then '{{ name }}'{% endfor %} end
{%- endmacro %}
