{% macro divide_rates(rate, divisor) -%}
    {#- `/` gives a DOUBLE, so this divides whole units of the 12th place, rounding halves up. -#}
    {%- set units = 'cast(cast(%s as decimal(38, 12)) * 1000000000000 as hugeint)' -%}
    cast(
        cast(({{ units % rate }} * 2000000000000 + {{ units % divisor }}) // nullif(2 * {{ units % divisor }}, 0) as decimal(24, 0))
        * 0.000000000001 as decimal(24, 12)
    )
{%- endmacro %}
