{% macro for_each_source() -%}
    {#- The union of a query that is written with each source's own settings and fields. A scan runs only its own part. -#}
    {%- set mappings = sales_lake.engine().mappings if execute else [{'settings': {}, 'fields': {'cell': []}}] -%}
    {%- if mappings | length == 1 -%}
        {{ caller(mappings[0].settings, mappings[0].fields) }}
    {%- else -%}
        /* each source */
        {%- for mapping in mappings %}
            (/* source {{ mapping.settings.name }} */{{ caller(mapping.settings, mapping.fields) }}/* end of source */)
            {{ 'union all by name' if not loop.last }}
        {%- endfor %}
        /* end of sources */
    {%- endif -%}
{%- endmacro %}


{% macro sources_where(setting) -%}
    {#- The names of the sources in which a setting is true, as SQL. -#}
    {%- set settings = sales_lake.engine().mappings | map(attribute='settings') if execute else [] -%}
    cast({{ settings | selectattr(setting) | map(attribute='name') | list }} as varchar[])
{%- endmacro %}


{% macro sources_with(column) -%}
    cast({{ sales_lake.fields().sources_with(column) if execute else [] }} as varchar[])
{%- endmacro %}


{% macro lookup_bits() -%}
    select unnest(cast([
        {%- for each in sales_lake.fields().lookups %}
            ('{{ each.source }}', '{{ each.lookup }}', {{ each.bit }}),
        {%- endfor %}
    ] as struct(source varchar, lookup varchar, lookup_bit integer)[]), recursive := true)
{%- endmacro %}


{% macro shown_path(source, path) -%}
    {{ sales_lake.engine().shown_path(source, path) if execute }}
{%- endmacro %}


{% macro of_source(source) -%}
    {#- Words for a message, within an SQL text. With one source there are none. -#}
    {{- " of the source ' || %s || '" % source if sales_lake.settings().sources -}}
{%- endmacro %}
