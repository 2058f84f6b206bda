{% macro partition_keys(path) -%}
    {#- The key=value folders of a relative path as a map. Of two with one name, the deeper counts. -#}
    {%- set folders = (
        "list_reverse(regexp_extract_all('/' || regexp_replace(" ~ path ~ ", '[^/]*$', ''), '/([^/=]+)=([^/]*)', {}))"
    ) -%}
    {%- set names = (
        'list_transform(' ~ folders.format(1) ~ ', lambda part: lower(' ~ sales_lake.percent_decoded('part') ~ '))'
    ) -%}
    {%- set value = 'list_extract(' ~ folders.format(2) ~ ', list_position(' ~ names ~ ', key_name))' -%}
    map_from_entries(list_transform(
        list_sort(list_distinct({{ names }})),
        lambda key_name: (key_name, nullif({{ sales_lake.percent_decoded(value) }}, '__HIVE_DEFAULT_PARTITION__'))
    ))
{%- endmacro %}


{% macro percent_decoded(text) -%}
    coalesce(try(url_decode({{ text }})), {{ text }})
{%- endmacro %}


{% macro date_keys() %}
    {% do return(['order_date', 'date', 'dt', 'ds', 'day']) %}
{% endmacro %}


{% macro key_as_date(value) -%}
    {#- Strict: 24-01-06 and 2024-01-04_old are not dates. -#}
    {%- set date = 'regexp_extract(' ~ value ~ ", '^([0-9]{4}-[0-9][0-9]?-[0-9][0-9]?|[0-9]{8})([ T]00:00:00([.]0+)?)?$', 1)" -%}
    try_cast(if(
        length({{ date }}) = 8 and {{ date }} not like '%-%',
        concat_ws('-', left({{ value }}, 4), substr({{ value }}, 5, 2), substr({{ value }}, 7, 2)), {{ date }}
    ) as date)
{%- endmacro %}


{% macro partition_day(keys=none, path=none) -%}
    {#- From a map of the keys, or else straight from the path. -#}
    {%- set values = {} -%}
    {%- for name in sales_lake.date_keys() + ['year', 'month'] -%}
        {%- do values.update({name: keys ~ "['" ~ name ~ "']" if keys else sales_lake.key_in_path(path, name)}) -%}
    {%- endfor -%}
    coalesce(
        {%- for name in sales_lake.date_keys() %}
        {{ sales_lake.key_as_date(values[name]) }},
        {%- endfor %}
        {{ sales_lake.key_as_date([values.year, values.month, values.day] | join(" || '-' || ")) }}
    )
{%- endmacro %}


{% macro key_types(keys) -%}
    {#- Dates and their parts are typed, so that they can be compared. All else stays text: 007 is not 7. -#}
    cast(to_json(map_from_entries(list_transform(
        map_entries({{ keys }}),
        lambda entry: (entry.key, case
            when entry.key in ('year', 'month', 'day', 'hour') and regexp_full_match(entry.value, '\d{1,4}') then 'BIGINT'
            when entry.key in {{ sales_lake.date_keys() }} and {{ sales_lake.key_as_date('entry.value') }} is not null then 'DATE'
            when entry.value is null and entry.key in {{ sales_lake.date_keys() + ['year', 'month', 'hour'] }} then '"NULL"'
            else 'VARCHAR'
        end)
    ))) as varchar)
{%- endmacro %}


{% macro key_in_path(path, name) -%}
    {#- One key, by an expression cheap enough for DuckDB to try on every path before it opens a file. -#}
    {%- set value = 'regexp_extract(' ~ path ~ ', ' ~ sales_lake.text('(?is)^(?:.*/)?\\Q' ~ name ~ '\\E=([^/]*)/') ~ ', 1)' -%}
    nullif(nullif(url_decode({{ value }}), ''), '__HIVE_DEFAULT_PARTITION__')
{%- endmacro %}


{% macro typed_key(shape, name) %}
    {% set value = (
        sales_lake.key_in_path(shape.path_sql, name) if shape.path_sql
        else 'files.partition_keys[' ~ sales_lake.text(name) ~ ']'
    ) %}
    {% do return({
        'DATE': sales_lake.key_as_date(value), 'BIGINT': 'try_cast(' ~ value ~ ' as bigint)', '"NULL"': 'null',
    }.get(shape.key_types[name], value)) %}
{% endmacro %}
