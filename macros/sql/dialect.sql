{% macro fail(message) %}
    {% do return(adapter.dispatch('fail', 'sales_lake')(message)) %}
{% endmacro %}


{% macro duckdb__fail(message) -%}
    error({{ message }})
{%- endmacro %}


{% macro matches(value, pattern) %}
    {% do return(adapter.dispatch('matches', 'sales_lake')(value, sales_lake.text(pattern))) %}
{% endmacro %}


{% macro duckdb__matches(value, pattern) -%}
    regexp_matches({{ value }}, {{ pattern }})
{%- endmacro %}


{% macro divide(amount, share) %}
    {% do return(adapter.dispatch('divide', 'sales_lake')(amount, share)) %}
{% endmacro %}


{% macro duckdb__divide(amount, share) -%}
    {#- `/` gives a DOUBLE, so this divides whole millionths, rounding halves away from zero. -#}
    {%- set millionths = 'cast(cast(' ~ share ~ ' as decimal(18, 6)) * 1000000 as hugeint)' -%}
    cast(
        (cast(cast({{ amount }} as decimal(38, 6)) * 2000000 as hugeint) * 1000000 + sign({{ amount }}) * {{ millionths }})
        // nullif(2 * {{ millionths }}, 0) as decimal(32, 0)
    ) * 0.000001
{%- endmacro %}


{% macro stable_id(text) %}
    {% do return(adapter.dispatch('stable_id', 'sales_lake')(text)) %}
{% endmacro %}


{% macro duckdb__stable_id(text) -%}
    cast(md5_number_lower({{ text }}) >> 1 as bigint)
{%- endmacro %}


{% macro epoch_microseconds(instant) %}
    {% do return(adapter.dispatch('epoch_microseconds', 'sales_lake')(instant)) %}
{% endmacro %}


{% macro duckdb__epoch_microseconds(instant) -%}
    epoch_us({{ instant }})
{%- endmacro %}


{% macro hash_of(columns) %}
    {% do return(adapter.dispatch('hash_of', 'sales_lake')(columns)) %}
{% endmacro %}


{% macro duckdb__hash_of(columns) -%}
    hash({{ columns | join(', ') }})
{%- endmacro %}
