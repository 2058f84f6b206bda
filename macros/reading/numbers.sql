{% macro narrow_digits(type, most, otherwise) %}
    {#- The digits of a type that can be used as it is, which is much faster than a 128-bit decimal. -#}
    {% set decimal = modules.re.fullmatch('DECIMAL\\((\\d+),[0-6]\\)', type) %}
    {% do return(decimal[1] | int if decimal and decimal[1] | int <= most else otherwise) %}
{% endmacro %}


{% macro as_money(value, type, spare_digits=17) %}
    {% do return(value if sales_lake.narrow_digits(type, spare_digits, none) else sales_lake.as_decimal(value, type, 24)) %}
{% endmacro %}


{% macro as_rate(value, type) %}
    {% do return(value if sales_lake.narrow_digits(type, 7, none) else sales_lake.as_decimal(value, type, 7)) %}
{% endmacro %}


{% macro as_decimal(value, type, digits) %}
    {#- To 6 places, halves away from zero. Null where the value is not a number or does not fit. -#}
    {% set decimal = ' as decimal(' ~ digits ~ ', 6))' %}
    {% if modules.re.match('DECIMAL|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER', type) %}
        {% do return('try_cast(' ~ value ~ decimal) %}
    {% endif %}
    {% set through_text = (
        'try_cast(' ~ (sales_lake.as_text(value, type) if type == 'JSON' else 'cast(' ~ value ~ ' as varchar)') ~ decimal
    ) %}
    {% if type == 'DOUBLE' %}
        {#- A direct cast agrees with the shortest decimal unless the value is huge or near a half. -#}
        {% do return(
            'case when abs({0}) < 1e8 and abs({0} * 1e6 - floor({0} * 1e6) - 0.5) > 0.25 '
            'then try_cast(cast({0} as decimal(18, 6)){1} else {2} end'
            .format(value, decimal, through_text)
        ) %}
    {% endif %}
    {% do return(through_text) %}
{% endmacro %}
