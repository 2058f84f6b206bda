{%- set gaps = [1, 12] %}

{{ config(materialized='by_period', meta={'period': 'month', 'looks_back': gaps}) }}

{%- set product = fields().product %}

with sales as (
    select * from {{ ref('sales_lake', 'int_accepted_sales') }}
    where
        {{ product is not none }}
        and (
            {{ in_changed_periods('day') }}
            {%- for gap in gaps %}
                or {{ in_changed_periods('(day+to_months(%d))' % gap) }}
            {%- endfor %}
        )
),

by_category as (
    select
        {{ month_of('day') }} as month,
        category_key,
        {{ product or 'null' }} as product,
        {{ whole_sum('units') }} as units,
        sum(gross_revenue - discount_amount - returned_amount) as net_revenue
    from sales
    group by all
),

-- In the level `all` a product has no category, so it stays comparable when it moves to another.
products as (
    select * from by_category
    union all by name
    select
        month,
        product,
        if(count(units) = count(*), sum(units), null) as units,
        sum(net_revenue) as net_revenue
    from by_category
    group by all
),

later as (
    select
        *,
        cast(month - to_months(unnest({{ gaps }})) as date) as month_before
    from products
    where {{ in_changed_periods('month') }}
)

-- Each product's price effect is rounded before it is added, so that their order cannot matter.
select
    later.month,
    later.month_before,
    later.category_key,
    sum(earlier.units) as units_before,
    sum(later.units - earlier.units) as units_change,
    sum(earlier.net_revenue) as revenue_before,
    sum(later.net_revenue - earlier.net_revenue) as revenue_change,
    sum(cast(later.net_revenue - later.units * (earlier.net_revenue / earlier.units) as decimal(32, 6))) as price
from later
inner join products as earlier
    on
        later.month_before = earlier.month
        and later.category_key is not distinct from earlier.category_key
        and later.product is not distinct from earlier.product
where earlier.units > 0 and later.units > 0
group by all
