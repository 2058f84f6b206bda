{% macro divide(amount, share) -%}
    {#- `/` gives a DOUBLE, so this divides whole millionths, rounding halves away from zero. -#}
    {%- set millionths = 'cast(cast(' ~ share ~ ' as decimal(18, 6)) * 1000000 as hugeint)' -%}
    cast(
        (cast(cast({{ amount }} as decimal(38, 6)) * 2000000 as hugeint) * 1000000 + sign({{ amount }}) * {{ millionths }})
        // nullif(2 * {{ millionths }}, 0) as decimal(24, 0)
    ) * 0.000001
{%- endmacro %}


{% macro converted(amount, rate) -%}
    {#- The whole units and the rest are multiplied apart, since their 24 places would not fit beside a large amount. -#}
    case
        when {{ rate }} is null then cast({{ amount }} as decimal(38, 12))
        else cast(round(
            cast(trunc({{ amount }}) as decimal(26, 0)) * {{ rate }}
            + cast(trunc(cast({{ amount }} - trunc({{ amount }}) as decimal(13, 12)) * {{ rate }}, 12) as decimal(26, 12)),
            6
        ) as decimal(38, 12))
    end
{%- endmacro %}
