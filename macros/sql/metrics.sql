{% macro summed_metrics() -%}
    cast(sum(total_lines) as bigint) as total_lines,
    sum(gross_revenue) as gross_revenue,
    sum(discount_amount) as discount_amount,
    sum(returned_amount) as returned_amount,
    sum(gross_revenue) - sum(discount_amount) - sum(returned_amount) as net_revenue,
    sum(discount_rate_sum) as discount_rate_sum,
    cast(sum(discount_rate_sum) as double) / nullif(sum(total_lines), 0) as avg_discount
{%- endmacro %}


{% macro spelling(column) -%}
    coalesce(nullif(trim(both '{{ " \t\u00a0\u3000" }}' || chr(10) || chr(13) from {{ column }}), ''), 'Unknown')
{%- endmacro %}


{% macro folded(column) -%}
    lower(upper({{ sales_lake.spelling(column) }}))
{%- endmacro %}


{% macro month_of(day) -%}
    cast(date_trunc('month', {{ day }}) as date)
{%- endmacro %}
