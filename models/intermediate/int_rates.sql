{{ config(materialized='ephemeral') }}

{%- set settings = sales_lake.settings() %}
{%- set max_age_days = settings.rates.max_age_days if settings.rates else 0 %}
{%- set base_code = settings.rates.base if settings.rates and settings.rates.base else settings.currency %}
{%- set base = 'cast(%s as varchar)' % text(base_code) %}
{%- set marts_currency = 'cast(%s as varchar)' % text(settings.currency) %}
{%- set is_crossed = base_code != settings.currency %}

with needed as (
    select distinct
        day,
        unnest([currency, cost_currency, {{ marts_currency }}]) as currency
    from {{ ref('sales_lake', 'int_file_summaries') }}
    where {{ marts_currency }} is not null and day is not null
),

given as (
    select
        day,
        currency,
        min(rate) as rate,
        max(rate) as highest_rate
    from {{ source('state', 'rates') }}
    group by all
),

in_base as (
    select
        needed.day,
        needed.currency,
        if(needed.currency = {{ base }}, 1, given.rate) as rate,
        case
            when needed.currency = {{ base }} then null
            when given.day is null or needed.day - given.day > {{ max_age_days }}
                then
                    'There is no rate for ' || needed.currency || ' on ' || needed.day
                    || ' or in the {{ max_age_days }} days before. Add it to sales_rates, or raise its max_age_days.'
            when given.rate != given.highest_rate
                then
                    'sales_rates has two rates for ' || needed.currency || ' on ' || given.day
                    || '. Keep one, or give sales_rates a filter.'
            when given.rate <= 0
                then 'The rate for ' || needed.currency || ' on ' || given.day || ' is 0 or less. Mend it in sales_rates.'
        end as problem
    from needed
    asof left join given on needed.currency = given.currency and needed.day >= given.day
)

{% if is_crossed -%}
    -- The rates are in another currency, so each is divided by that of sales_currency.
    select
        theirs.day,
        theirs.currency,
        {{ divide_rates('theirs.rate', 'ours.rate') }} as rate,
        coalesce(theirs.problem, ours.problem) as problem
    from in_base as theirs
    inner join in_base as ours on theirs.day = ours.day and ours.currency = {{ marts_currency }}
    where theirs.currency != {{ marts_currency }}
{%- else -%}
    select * from in_base
    where currency != {{ marts_currency }}
{%- endif %}
