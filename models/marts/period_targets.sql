{{ config(materialized='on_change') }}

with targets as (
    select * from {{ source('state', 'targets') }}
),

periods as (
    select * from {{ ref('sales_lake', 'int_periods') }}
),

-- Categories and countries match in any spelling, as they do among the sales.
keyed as (
    select
        day,
        grain,
        level,
        if(level in ('category', 'country'), {{ spelling('name') }}, name) as name,
        if(level in ('category', 'country'), {{ folded('name') }}, name) as name_key,
        amount
    from targets
),

-- A name is shown as the sales spell it, or else as the targets do.
named as (
    select
        keyed.day,
        keyed.grain,
        keyed.level,
        coalesce(spellings.spelling, min(keyed.name) over (partition by keyed.level, keyed.name_key)) as name,
        keyed.amount
    from keyed
    left join {{ ref('sales_lake', 'int_spellings') }} as spellings
        on keyed.level = spellings.dimension and keyed.name_key = spellings.folded
),

at_each_level as (
    select * from named
    where level != 'all'
    union all
    select * replace ('all' as level, 'All' as name) from named
),

-- A target counts in its own period, and in each longer one that is made of such. Calendar months are not made of weeks.
wanted as (
    select
        holding.grain,
        holding.first_day,
        holding.last_day,
        at_each_level.level,
        at_each_level.name,
        sum(at_each_level.amount) as target
    from at_each_level
    inner join periods as given on at_each_level.day = given.day and at_each_level.grain = given.grain
    inner join periods as holding on given.day = holding.day and given.is_made_of_weeks = holding.is_made_of_weeks
    where holding.first_day <= given.first_day and holding.last_day >= given.last_day
    group by all
),

compared as (
    select
        wanted.*,
        coalesce(totals.net_revenue, 0) as net_revenue
    from wanted
    left join {{ ref('sales_lake', 'period_totals') }} as totals
        on
            wanted.grain = totals.grain
            and wanted.first_day = totals.first_day
            and wanted.level = totals.level
            and wanted.name = totals.name
)

select
    compared.grain,
    compared.first_day,
    compared.level,
    compared.name,
    compared.target,
    compared.net_revenue,
    compared.net_revenue - compared.target as variance,
    cast(compared.net_revenue as double) / nullif(cast(compared.target as double), 0) as attainment,
    coalesce(compared.first_day < coverage.first_day or compared.last_day > coverage.last_whole_day, true) as is_partial
from compared
cross join {{ ref('sales_lake', 'int_coverage') }} as coverage
