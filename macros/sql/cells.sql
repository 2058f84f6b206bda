{% macro cell_columns() %}
    {#- In a change feed a row can be superseded, and must then take its currency with it. -#}
    {% set currency = ['currency'] if sales_lake.is_change_feed() else [] %}
    {% do return(['day', 'category', 'country', 'status_code'] + sales_lake.dimension_columns() + currency) %}
{% endmacro %}


{% macro cell_id() %}
    {% do return(sales_lake.hash_of(sales_lake.cell_columns())) %}
{% endmacro %}
