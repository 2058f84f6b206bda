{% macro summed_metrics() -%}
    cast(sum(total_lines) as bigint) as total_lines,
    sum(gross_revenue) as gross_revenue,
    sum(discount_amount) as discount_amount,
    sum(returned_amount) as returned_amount,
    sum(gross_revenue) - sum(discount_amount) - sum(returned_amount) as net_revenue,
    sum(discount_rate_sum) as discount_rate_sum,
    cast(sum(discount_rate_sum) as double) / nullif(sum(total_lines), 0) as avg_discount
{%- endmacro %}


{% macro summed_margins() -%}
    {{ sales_lake.whole_sum('units') }} as units,
    {{ sales_lake.whole_sum('cost') }} as cost,
    {{ sales_lake.whole_sum('gross_margin') }} as gross_margin
{%- endmacro %}


{% macro whole_sum(column) -%}
    {#- A frozen day may lack a field that other days have. A sum that left its sales out would be wrong. -#}
    case when count({{ column }}) = count(total_lines) then sum({{ column }}) end
{%- endmacro %}


{% macro breakdown_columns(period) -%}
    {%- set fields = sales_lake.fields() -%}
    {{ 'source,' if fields.has_sources }}
    {%- for column, name in (fields.dimensions or {}).items() %}
    {{ column }} as {{ adapter.quote(name ~ '_1' if name == period else name) }},
    {%- endfor %}
    {{ sales_lake.summed_metrics() }},
    {%- for name in fields.breakdown_margins %}
    {{ sales_lake.whole_sum(name) }} as {{ name }},
    {%- endfor %}
    {%- for measure in fields.measures %}
    {{ sales_lake.whole_sum(measure.column) }} as {{ adapter.quote(measure.shown_as) }},
    {%- endfor %}
{%- endmacro %}


{% macro spelling(column) -%}
    {#- chr(160) is the no-break space of text that was copied from a web page. -#}
    coalesce(nullif(nfc_normalize(trim(replace({{ column }}, chr(160), ' '), '{{ " \t\u3000" }}' || chr(10) || chr(13))), ''), 'Unknown')
{%- endmacro %}


{% macro folded(column) -%}
    lower(upper({{ sales_lake.spelling(column) }}))
{%- endmacro %}


{% macro currency_code(column) -%}
    nullif(upper(trim({{ column }})), '')
{%- endmacro %}


{% macro month_of(day) -%}
    cast(date_trunc('month', {{ day }}) as date)
{%- endmacro %}
