{{ config(materialized='on_change') }}

{%- set product = fields().product %}

with totals as (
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

effects as (
    select
        comparable.month,
        comparable.month_before,
        if(comparable.category_key is null, 'all', 'category') as level,
        coalesce(spellings.spelling, 'All') as name,
        comparable.revenue_change,
        comparable.price,
        cast(comparable.units_change * (comparable.revenue_before / comparable.units_before) as decimal(32, 6)) as volume
    from {{ ref('sales_lake', 'int_comparable_products') }} as comparable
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
            and changes.month_before = effects.month_before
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
