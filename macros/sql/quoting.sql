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


{% macro escape_pattern(path) %}
    {% do return(modules.re.sub('[\\[*?]', '[\\g<0>]', path)) %}
{% endmacro %}


{% macro text_list(values) -%}
    [{% for value in values %}{{ sales_lake.text(value) }}{{ ', ' if not loop.last }}{% endfor %}]
{%- endmacro %}
