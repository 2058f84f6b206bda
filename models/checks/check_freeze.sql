{%- set settings = sales_lake.settings() %}

with lake as (
    select * from {{ ref('sales_lake', 'int_file_days') }}
    where is_listed
),

accepted as (
    select * from {{ earlier('int_gate') or '(select * from lake where false)' }}
),

reopened as (
    select
        source,
        day,
        sum(row_count) as frozen_rows,
        min(path) as path
    from accepted
    where
        is_counted and outcome = 'kept'
        and day >= date '{{ settings.freeze_before or "0001-01-01" }}' and day < {{ frozen_before() }}
    group by source, day
),

losses as (
    select
        reopened.*,
        reopened.frozen_rows - coalesce(sum(lake.row_count), 0) as rows_lost
    from reopened
    left join lake on reopened.source = lake.source and reopened.day = lake.day and lake.outcome = 'kept'
    group by reopened.source, reopened.day, reopened.frozen_rows, reopened.path
)

select
    'error' as severity,
    'Reopening would cost ' || count(*) || ' frozen day(s) ' || sum(rows_lost) || ' of their ' || sum(frozen_rows)
    || ' rows, from ' || min(day) || ' to ' || max(day) || ' (such as those of ' || min(path) || '), since the lake no longer'
    || ' gives them. Bring them back, or leave sales_freeze_before at ' || {{ frozen_before() }}
    || '. To drop these rows, also set SALES_ALLOW_REMOVALS=true (sales_allow_removals).' as problem
from losses
where rows_lost > 0 and not {{ settings.allow_removals }}
having count(*) > 0

union all

select
    'error',
    'This database was built from a change feed, whose days cannot be frozen. Build once without sales_freeze_before.'
from accepted
where status = 'superseded' and {{ settings.freeze_before is not none }}
having count(*) > 0

union all

select
    'error',
    'The source ' || source || ' has frozen days, such as ' || min(day) || ', and is no longer in sales_sources. Put it back'
    || ' under that name. To drop its rows, reopen those days: build once without sales_freeze_before, and with'
    || ' SALES_ALLOW_REOPENING=true and SALES_ALLOW_REMOVALS=true.'
from accepted
where
    is_counted and outcome = 'kept' and day < date '{{ settings.freeze_before or "0001-01-01" }}'
    and {{ mapped_fields('source') }} is null
group by source
