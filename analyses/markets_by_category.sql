-- For each category: how many markets it sells in, its net revenue, and the market that leads.
with markets as (
    select
        category,
        country,
        sum(net_revenue) as net_revenue
    from {{ ref('monthly_sales') }}
    group by category, country
)

select
    category,
    count(*) as markets,
    sum(net_revenue) as net_revenue,
    first(country order by markets.net_revenue desc, country asc) as top_market
from markets
group by category
order by sum(net_revenue) desc, category asc
