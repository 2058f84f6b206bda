{%- set settings = sales_lake.settings() %}
{%- set marts_currency = 'cast(%s as varchar)' % text(settings.currency) %}

with file_days as (
    select * from {{ ref('sales_lake', 'int_file_days') }}
),

kept as (
    select * from file_days
    where is_counted and outcome = 'kept'
),

files_without_currency as (
    select version_id from kept
    group by version_id
    having count(currency) = 0
),

-- A file may name its currency only in a row that does not count, such as its summary.
named_elsewhere as (
    select
        file_days.path,
        file_days.currency
    from file_days
    semi join files_without_currency on file_days.version_id = files_without_currency.version_id
    where file_days.currency is not null
),

currencies as (
    select
        path,
        unnest([currency, case when rows_without_cost < row_count then cost_currency end]) as currency
    from kept
    union all
    select * from named_elsewhere
)

select
    'error' as severity,
    'The sales are in several currencies, such as ' || min(currency) || ' in ' || arg_min(path, (currency, path)) filter (
        where currency is not null
    ) || ' and ' || max(currency) || ' in ' || arg_max(path, (currency, path)) filter (where currency is not null)
    || '. Convert them with sales_currency and sales_rates, or keep one with sales_filter. If the amounts are in one'
    || ' currency already, map currency: "null" in sales_columns.' as problem
from currencies
where {{ marts_currency }} is null
having min(currency) != max(currency)

union all

select
    'error',
    arg_min(rate_problem, (day, rate_problem))
from kept
where is_listed and rate_problem is not null
having count(*) > 0

union all

-- With no rates and no currency anywhere, sales_currency only names the money. An amount of 0 needs none.
select
    'error',
    'Rows of ' || min(path) filter (where lacks_currency) || ' have no currency, on '
    || min(day) filter (where lacks_currency)
    || '. Map currency in sales_columns, as in coalesce(currency, ''' || {{ marts_currency }} || ''').'
from kept
where is_listed and {{ marts_currency }} is not null
having bool_or(lacks_currency) and ({{ settings.rates is not none }} or count(currency) > 0)

union all

select
    'error',
    'The sales of ' || min(path) || ' have no currency, and another of its rows names ' || arg_min(currency, path)
    || '. Map currency in sales_columns, from a folder or the filename, or give each currency a source of its own.'
from named_elsewhere
where currency != {{ marts_currency }}
having count(*) > 0

union all

select
    'error',
    'Frozen days, such as ' || min(day) || ', keep their money in '
    || coalesce(min(marts_currency), 'the currency of their files')
    || ', so sales_currency cannot change. Set it back, or build once from the whole lake, without sales_freeze_before and'
    || ' with SALES_ALLOW_REOPENING=true.'
from kept
where
    not is_listed
    and marts_currency is distinct from {{ marts_currency }}
    and (marts_currency is not null or coalesce(currency != {{ marts_currency }}, {{ settings.rates is not none }}))
having count(*) > 0

union all

select
    'warning',
    sum(rows_without_cost) || ' row(s) have no cost, such as in ' || min(path) || ', so gross_margin is too high.'
from kept
where is_listed and rows_without_cost > 0
having count(*) > 0
{%- if fields().has_sources and 'signed_cost' in fields().columns %}

    union all

    select
        'rejection',
        'The source ' || source || ' maps no cost, so its sales count in gross_margin in full.'
    from kept
    where is_listed and status = 'sale' and source not in {{ sources_with('signed_cost') }}
    group by source
{%- endif %}
