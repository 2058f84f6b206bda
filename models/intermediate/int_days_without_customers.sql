{{ config(materialized='ephemeral') }}

-- depends_on: {{ ref('sales_lake', 'int_gate') }}
{% if fields().has_customers and engine().frozen_before -%}
    select distinct day from {{ ref('sales_lake', 'int_gate') }}
    where is_counted and outcome = 'kept' and 'customer_id' not in mapped_fields and 'customer_id' in {{ mapped_fields('source') }}
{%- else -%}
    select cast(null as date) as day
    where false
{%- endif %}
