{{ config(materialized='on_change') }}

with countries as (
    select distinct country from {{ ref('sales_lake', 'monthly_sales') }}
),

regions as (
    select distinct
        {{ folded('country') }} as country_key,
        min({{ spelling('region') }}) over (partition by {{ folded('region') }}) as region
    from {{ ref('country_regions') }}
    where trim(country) != '' and trim(region) != ''
)

select
    countries.country,
    coalesce(regions.region, 'Unknown') as region
from countries
left join regions on {{ folded('countries.country') }} = regions.country_key
