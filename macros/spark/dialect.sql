{% macro spark__text(value) %}
    {% do return("'" ~ value.replace('\\', '\\\\').replace("'", "\\'") ~ "'") %}
{% endmacro %}


{% macro spark__fail(message) -%}
    raise_error({{ message }})
{%- endmacro %}


{% macro spark__matches(value, pattern) -%}
    regexp_like({{ value }}, {{ pattern }})
{%- endmacro %}


{% macro spark__divide(amount, share) -%}
    cast(cast({{ amount }} as decimal(24, 6)) / nullif(cast({{ share }} as decimal(7, 6)), 0) as decimal(30, 6))
{%- endmacro %}


{% macro spark__stable_id(text) -%}
    xxhash64({{ text }})
{%- endmacro %}


{% macro spark__epoch_microseconds(instant) -%}
    unix_micros({{ instant }})
{%- endmacro %}


{% macro spark__absolute_path(path) %}
    {% if not path.startswith('/') %}
        {% set path = sales_lake.value_of("select java_method('java.lang.System', 'getProperty', 'user.dir')") ~ '/' ~ path %}
    {% endif %}
    {% set parts = [] %}
    {% for part in path.split('/') if part not in ('', '.') %}
        {% do parts.pop() if part == '..' else parts.append(part) %}
    {% endfor %}
    {% do return('/' ~ parts | join('/')) %}
{% endmacro %}


{% macro spark__hash_of(columns) -%}
    {#- Spark's hashes skip nulls, so that (null, 'a') and ('a', null) would be equal. -#}
    xxhash64({% for column in columns %}{{ column }}, {{ column }} is null{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}
