{% macro day_of_time() -%}
    {#- A plain cast of an instant to a date looks the zone up for every row. -#}
    {{ 'make_timestamp(epoch_us(order_date))::date' if env_var('SALES_TIMEZONE') == 'UTC' else 'order_date::date' }}
{%- endmacro %}
