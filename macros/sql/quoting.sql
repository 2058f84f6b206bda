{% macro text(value) %}
    {% do return('null' if value is none else adapter.dispatch('text', 'sales_lake')(value | string)) %}
{% endmacro %}


{% macro duckdb__text(value) %}
    {% do return("'" ~ value.replace("'", "''") ~ "'") %}
{% endmacro %}


{% macro identifier(name) %}
    {% set mark = adapter.quote('')[0] %}
    {% do return(mark ~ name.replace(mark, mark ~ mark) ~ mark) %}
{% endmacro %}


{% macro as_pattern(path) -%}
    {#- DuckDB expands every path as a pattern, even one that it has just listed. -#}
    regexp_replace({{ path }}, '[\[*?]', '[\0]', 'g')
{%- endmacro %}
