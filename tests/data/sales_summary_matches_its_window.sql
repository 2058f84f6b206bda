{%- set window = summary_window() -%}

with amounts as (
    select
        category,
        country,
        net_revenue
    from {{ ref('sales_summary') }}
    union all
    select
        category,
        country,
        -net_revenue
    from {{ ref('daily_sales') }}
    where day between date '{{ window.first_day }}' and date '{{ window.last_day }}'
)

select
    category,
    country
from amounts
group by category, country
having sum(net_revenue) != 0
