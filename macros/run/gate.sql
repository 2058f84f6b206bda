{% macro file_day_columns() %}
    {% do return([
        'file_id', 'path', 'kind', 'size_bytes', 'modified_at', 'day', 'status', 'outcome', 'row_count',
        'net_amount', 'min_currency', 'max_currency', 'cells_digest', 'superseded_digest',
    ]) %}
{% endmacro %}


{% macro accepted_before(like) -%}
    {#- The rows that the marts were last built from. Before a first build, none, in the shape of `like`. -#}
    {%- set gate = adapter.dispatch('last_accepted', 'sales_lake')() -%}
    select * from {{ gate ~ ' where is_counted' if gate else like ~ ' where false' }}
{%- endmacro %}


{% macro duckdb__last_accepted() %}
    {% do return(sales_lake.last_built('int_gate')) %}
{% endmacro %}
