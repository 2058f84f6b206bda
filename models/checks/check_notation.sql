{%- set marts_currency = 'cast(%s as varchar)' % text(settings().currency) %}

with surveys as (
    select
        surveys.*,
        files.dataset,
        files.source,
        files.role,
        files.path
    from {{ source('state', 'surveys') }} as surveys
    inner join {{ ref('sales_lake', 'stg_files') }} as files on surveys.version_id = files.version_id
),

doubts as (
    select
        dataset,
        path,
        decimal_mark,
        is_mark_proved,
        unnest(doubtful_numbers) as spelt
    from surveys
    where decimal_mark in ('.', ',')
),

-- One file of each kind is enough to show a conflict.
marks as (
    select
        dataset,
        decimal_mark,
        min(path) as path,
        string_agg(array_to_string(doubtful_numbers, ''), '') as doubtful_numbers
    from surveys
    where decimal_mark in ('.', ',')
    group by dataset, decimal_mark
),

sources_without_currency as (
    select distinct source from {{ ref('sales_lake', 'int_file_days') }}
    where is_listed and outcome = 'kept' and currency is null
),

symbols as (
    select
        surveys.path,
        if(surveys.role = 'targets', 'Give the targets in the marts'' currency.', 'Map currency in sales_columns.') as remedy,
        unnest(surveys.symbols) as symbol
    from surveys
    where surveys.role = 'targets' or surveys.source in (from sources_without_currency)
),

-- Each symbol, and a pattern for the currencies that use it. One with letters, as US$, is also a currency that starts so.
known_symbols (symbol, currencies) as (
    values
    ('$', '..D|MXN|ARS|CLP|COP|UYU|DOP|CUP|BRL'), ('€', 'EUR'), ('£', 'GBP|EGP|GIP|LBP'), ('¥', 'JPY|CNY'), ('￥', 'JPY|CNY'),
    ('R$', 'BRL'), ('NT$', 'TWD'), ('₹', 'INR'), ('₩', 'KRW'), ('₽', 'RUB'), ('₺', 'TRY'), ('₪', 'ILS'), ('₫', 'VND'),
    ('₱', 'PHP'), ('฿', 'THB'), ('₴', 'UAH'), ('₦', 'NGN')
)

(
    select
        'error' as severity,
        doubts.path || ' would read ' || doubts.spelt || ' with the decimal mark "' || doubts.decimal_mark || '", but '
        || marks.path || ' has the mark "' || marks.decimal_mark || '". Say which holds with the decimal of sales_csv (csv,'
        || ' in a lookup, the rates or the targets). If they really differ, give each kind a source of its own.' as problem
    from doubts
    inner join marks on doubts.dataset = marks.dataset and doubts.decimal_mark != marks.decimal_mark
    where not doubts.is_mark_proved or contains(marks.doubtful_numbers, regexp_extract(doubts.spelt, '[.,]'))
    order by problem
    limit 1
)

union all

select
    'error',
    'The amounts have several currency symbols, such as ' || min(symbol) || ' in ' || arg_min(path, (symbol, path)) || ' and '
    || max(symbol) || ' in ' || arg_max(path, (symbol, path)) || '. ' || remedy
from symbols
group by remedy
having min(symbol) != max(symbol)

union all

select
    'error',
    'The amounts of ' || min(symbols.path) || ' have the symbol ' || arg_min(symbols.symbol, symbols.path)
    || ', which does not fit sales_currency, ' || {{ marts_currency }} || '. ' || symbols.remedy
from symbols
left join known_symbols on symbols.symbol = known_symbols.symbol
where
    not regexp_full_match(
        {{ marts_currency }}, coalesce(known_symbols.currencies, regexp_extract(symbols.symbol, '^[A-Z]*') || '.?.?')
    )
group by symbols.remedy
