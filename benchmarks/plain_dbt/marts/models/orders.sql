{#- A feed is ranked, and a star joined, once into a table. Plain lines are read from the files, which is faster. -#}
{%- set is_feed, is_star, lake = env_var('SALES_UNIQUE_KEY', ''), env_var('SALES_LOOKUPS', ''), env_var('SALES_SOURCE') -%}
{{ config(materialized='table' if is_feed or is_star else 'view') }}

{% if is_star %}
    select order_id, {{ day_of_time() }} as day, category, country, customer_id, amount * coalesce(rate, 1) as amount, discount_rate
    from read_parquet('{{ lake }}/date=*/*.parquet', hive_partitioning = false)
    left join read_parquet('{{ lake }}/_side/orders/*/*.parquet', hive_partitioning = false) as headers using (order_id)
    left join read_parquet('{{ lake }}/_side/products.parquet') using (product_id)
    left join read_parquet('{{ lake }}/_side/rates.parquet') as rates
        on headers.currency = rates.currency and {{ day_of_time() }} = rates.day
{% else %}
    select order_id, {{ day_of_time() }} as day, category, country, amount, discount_rate
    from read_parquet('{{ lake }}/**/*.parquet')
    {{ 'qualify row_number() over (partition by order_id order by version desc) = 1' if is_feed }}
{% endif %}
