with listed as (
    select
        {{ folded('country') }} as country_key,
        country,
        {{ folded('region') }} as region_key,
        min({{ spelling('region') }}) over (partition by {{ folded('region') }}) as region
    from {{ ref('country_regions') }}
    where trim(country) != '' and trim(region) != ''
),

regions as (
    select distinct
        country_key,
        region
    from listed
),

totals as (
    select
        sales.month,
        coalesce(regions.region, 'Unknown') as region,
        {{ summed_metrics() }}
    from {{ ref('monthly_sales') }} as sales
    left join regions on {{ folded('sales.country') }} = regions.country_key
    group by all
),

problems as (
    select
        'In the seed country_regions, ' || min(country) || ' is in more than one region: ' || min(region)
        || ' and ' || max(region) || '. Keep one.' as problem
    from listed
    group by country_key
    having count(distinct region_key) > 1
)

select * from totals
{{ unless_any('problems', 'totals') }}
