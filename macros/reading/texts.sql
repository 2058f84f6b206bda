{% macro as_text(value, type) %}
    {% if type == 'VARCHAR' %}
        {% do return(value) %}
    {% elif type == 'JSON' %}
        {% do return('(' ~ value ~ " ->> '$')") %}
    {% elif modules.re.match('DOUBLE|FLOAT|DECIMAL', type) %}
        {#- 7, 7.0 and 7.00 are one value: pandas turns integers into floats when one is missing. -#}
        {% do return(
            "nullif(regexp_replace(cast(" ~ value ~ " as varchar), '^(-?\\d+)(\\.0+|(\\.\\d*[1-9])0*)$', '\\1\\3'), 'nan')"
        ) %}
    {% endif %}
    {% do return('cast(' ~ value ~ ' as varchar)') %}
{% endmacro %}


{% macro is_blank(value, type) %}
    {% if modules.re.match('VARCHAR|JSON|VARIANT', type) %}
        {% do return('(coalesce(trim(' ~ sales_lake.as_text(value, type) ~ "), '') = '')") %}
    {% endif %}
    {% do return('(' ~ value ~ ' is null)') %}
{% endmacro %}


{% macro as_id(value, type) %}
    {#- An id as a number and a text. A whole number is its own number, whatever its type in the file,
        and has no text. Any other id is its text, and its number is a hash that makes joins fast. -#}
    {% if type in ('TINYINT', 'SMALLINT', 'INTEGER', 'BIGINT', 'UTINYINT', 'USMALLINT', 'UINTEGER') %}
        {% do return({'number': 'cast(' ~ value ~ ' as bigint)', 'text': 'cast(null as varchar)'}) %}
    {% endif %}
    {% set text = 'nullif(' ~ sales_lake.as_text(value, type) ~ ", '')" %}
    {% set is_whole = 'cast(try_cast({0} as bigint) as varchar) = {0}'.format(text) %}
    {% do return({
        'number': 'case when {0} then cast({1} as bigint) when {1} is not null then cast(hash({1}) >> 1 as bigint) end'
            .format(is_whole, text),
        'text': 'case when {0} then null else {1} end'.format(is_whole, text),
    }) %}
{% endmacro %}


{% macro as_key(types) %}
    {% set parts = [] %}
    {% for name, type in types.items() if name.startswith('__key_') %}
        {% do parts.append('nullif(' ~ sales_lake.as_text(name, type) ~ ", '')") %}
    {% endfor %}
    {% if parts | length < 2 %}
        {% do return(sales_lake.as_id('__key_1', types.__key_1) if parts else sales_lake.as_id('null', 'BIGINT')) %}
    {% endif %}
    {% set text = '(' ~ parts | join(' || chr(31) || ') ~ ')' %}
    {% do return({'number': 'case when {0} is not null then cast(hash({0}) >> 1 as bigint) end'.format(text), 'text': text}) %}
{% endmacro %}
