{% macro metrics() %}
    count({{ 'distinct order_id' if env_var('SALES_ROW_IS', '') == 'line' else '*' }}) filter (amount >= 0) as total_orders,
    count(*) filter (amount >= 0) as total_lines,
    sum(amount) filter (amount >= 0) as gross_revenue,
    sum(amount * (1 - discount_rate)) as net_revenue,
    avg(discount_rate) filter (amount >= 0) as avg_discount
{% endmacro %}
