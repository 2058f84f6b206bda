{{ config(materialized='on_change') }}

{%- set product = fields().product %}

with sales as (
    select
        {{ month_of('day') }} as month,
        category_key,
        {{ product or 'null' }} as product,
        total_lines,
        units,
        gross_revenue - discount_amount - returned_amount as net_revenue
    from {{ ref('sales_lake', 'int_accepted_sales') }}
    where {{ product is not none }}
),

totals as (
    select * from {{ ref('sales_lake', 'monthly_totals') }}
    where level in ('all', 'category') and {{ product is not none }}
),

coverage as (
    select * from {{ ref('sales_lake', 'int_coverage') }}
),

-- Each month of the sales' span, with each earlier month of that span that it is compared with.
comparisons as (
    select
        cast(months.month as date) as month,
        gaps.against,
        cast(months.month - to_months(gaps.months) as date) as month_before,
        month_before < coverage.first_day or last_day(months.month) > coverage.last_whole_day as is_partial
    from coverage
    cross join generate_series(date_trunc('month', coverage.first_day), coverage.last_day, interval 1 month) as months (month)
    cross join (values ('previous', 1), ('year', 12)) as gaps (against, months)
    where month_before >= {{ month_of('coverage.first_day') }}
),

changes as (
    select
        comparisons.*,
        totals.level,
        totals.name,
        sum(if(totals.month = comparisons.month_before, totals.net_revenue, 0)) as revenue_before,
        sum(if(totals.month = comparisons.month, totals.net_revenue, 0)) as net_revenue
    from comparisons
    inner join totals on totals.month in (comparisons.month, comparisons.month_before)
    group by all
),

by_category as (
    select
        month,
        category_key,
        product,
        {{ whole_sum('units') }} as units,
        sum(net_revenue) as net_revenue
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

-- Products are comparable if they have positive units in both months.
-- Each is rounded before it is added, so that their order cannot matter.
comparable as (
    select
        comparisons.month,
        comparisons.against,
        later.category_key,
        sum(earlier.units) as units_before,
        sum(later.units - earlier.units) as units_change,
        sum(earlier.net_revenue) as revenue_before,
        sum(later.net_revenue - earlier.net_revenue) as revenue_change,
        sum(cast(later.net_revenue - later.units * (earlier.net_revenue / earlier.units) as decimal(32, 6))) as price
    from comparisons
    inner join products as later on comparisons.month = later.month
    inner join products as earlier
        on
            comparisons.month_before = earlier.month
            and later.category_key is not distinct from earlier.category_key
            and later.product is not distinct from earlier.product
    where earlier.units > 0 and later.units > 0
    group by all
),

effects as (
    select
        comparable.month,
        comparable.against,
        if(comparable.category_key is null, 'all', 'category') as level,
        coalesce(spellings.spelling, 'All') as name,
        comparable.revenue_change,
        comparable.price,
        cast(comparable.units_change * (comparable.revenue_before / comparable.units_before) as decimal(32, 6)) as volume
    from comparable
    left join {{ ref('sales_lake', 'int_spellings') }} as spellings
        on spellings.dimension = 'category' and comparable.category_key = spellings.folded
),

-- A day that was frozen before its units or its product were mapped has no effects to give.
unknown_months as (
    select {{ month_of('day') }} as month from ({{ frozen_days_without(['signed_units', product] if product else []) }})
),

bridged as (
    select
        changes.*,
        coalesce(effects.price, 0) as price,
        coalesce(effects.volume, 0) as volume,
        coalesce(effects.revenue_change - effects.price - effects.volume, 0) as mix,
        changes.net_revenue - changes.revenue_before - coalesce(effects.revenue_change, 0) as assortment,
        changes.month not in (from unknown_months) and changes.month_before not in (from unknown_months) as is_known
    from changes
    left join effects
        on
            changes.month = effects.month
            and changes.against = effects.against
            and changes.level = effects.level
            and changes.name = effects.name
)

select
    month,
    against,
    level,
    name,
    revenue_before,
    cast(if(is_known, price, null) as decimal(38, 12)) as price,
    cast(if(is_known, volume, null) as decimal(38, 12)) as volume,
    if(is_known, mix, null) as mix,
    if(is_known, assortment, null) as assortment,
    net_revenue,
    is_partial
from bridged
