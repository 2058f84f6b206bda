{% macro spark_text(value, type) %}
    {#- Floats go through a decimal, since Spark prints 10,000,000.0 as 1.0E7. -#}
    {% set decimal = (
        'try_cast(' ~ value ~ ' as decimal(38, 16))' if type in ('double', 'float') else value if type.startswith('decimal')
    ) %}
    {% if decimal %}
        {% do return(
            'regexp_replace(cast(' ~ decimal ~ ' as string), ' ~ sales_lake.text('\\.0+$|(\\.\\d*[1-9])0+$|(?<=^0)E-\\d+$')
            ~ ", '$1')"
        ) %}
    {% endif %}
    {% do return('cast(' ~ value ~ ' as string)') %}
{% endmacro %}


{% macro spark_number(value, type) %}
    {% do return(value if modules.re.match('decimal|double|\\w*int$', type) else 'cast(' ~ value ~ ' as string)') %}
{% endmacro %}


{% macro spark_is_blank(value, type) %}
    {% do return('(coalesce(trim(' ~ value ~ "), '') = '')" if type == 'string' else '(' ~ value ~ ' is null)') %}
{% endmacro %}


{% macro spark_time(value, type) %}
    {#- Something that casts to the right day in the session's zone. -#}
    {% if type.startswith(('date', 'timestamp')) %}
        {% do return(value) %}
    {% endif %}
    {% set text, patterns = 'trim(' ~ sales_lake.spark_text(value, type) ~ ')', sales_lake.time_patterns() %}
    case
        when {{ sales_lake.matches(text, '^(' ~ patterns.local ~ '|' ~ patterns.instant ~ ')$') }}
            then try_cast(regexp_replace(
                replace({{ text }}, '/', '-'), {{ sales_lake.text('([T ]\\d\\d?:\\d\\d)(?![:\\d])') }}, '$1:00'
            ) as timestamp)
        when {{ sales_lake.matches(text, '^' ~ patterns.compact ~ '$') }} then try_to_timestamp({{ text }}, 'yyyyMMdd')
    end
{% endmacro %}


{% macro spark_true_value(value, type) %}
    {#- A 32-bit float is widened through text, so that 9.8 stays 9.8. Narrow integers get room to multiply. -#}
    {% set float = modules.re.compile('\\bfloat\\b(?!:)') %}
    {% if float.search(type) %}
        {% do return('cast(cast({} as {}) as {})'.format(value, float.sub('string', type), float.sub('double', type))) %}
    {% endif %}
    {% do return('cast(' ~ value ~ ' as bigint)' if type in ('tinyint', 'smallint', 'int') else value) %}
{% endmacro %}


{% macro spark_version(value, type) -%}
    coalesce(
        {%- if not type.startswith(('date', 'timestamp')) %}
            try_cast({{ sales_lake.spark_number(value, type) }} as decimal(38, 9)),
        {%- endif %}
        cast(unix_micros(cast({{ sales_lake.spark_time(value, type) }} as timestamp)) as decimal(38, 9))
    )
{%- endmacro %}
