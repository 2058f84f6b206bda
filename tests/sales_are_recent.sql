{{ config(severity='warn', tags=['missing_data']) }}

{%- set settings = sales_lake.settings() %}
{%- set today = "date '%s'" % settings.today %}

-- Each source's newest sale is at most sales_max_days_late old, quiet days aside, and none is dated after today.
with days as (
    select
        source,
        if(is_counted and outcome = 'kept', day, null) as day
    from {{ ref('sales_lake', 'int_gate') }}
    where role = 'sales'
),

sold as (
    select
        source,
        max(day) filter (where day <= {{ today }}) as last_day,
        list(distinct day order by day) filter (where day > {{ today }}) as future_days
    from days
    group by source
),

quiet as (
    select
        sold.source,
        count(quiet_days.day) as day_count
    from sold
    left join unnest({{ quiet_days() }}) as quiet_days (day) on sold.last_day < quiet_days.day and quiet_days.day <= {{ today }}
    group by sold.source
)

select
    sold.last_day,
    sold.source,
    coalesce(
        'The newest sale{{ of_source("sold.source") }} is of ' || sold.last_day,
        'There is no sale{{ of_source("sold.source") }} up to today'
    )
    || ', and sales_max_days_late is {{ settings.max_days_late }}. Deliver the missing files, or list the days that'
    || ' had no sales in sales_quiet_days.' as problem
from sold
inner join quiet on sold.source = quiet.source
where
    {{ today }} - coalesce(sold.last_day, date '1900-01-01') - quiet.day_count
    > cast({{ text(settings.max_days_late) }} as integer)

union all

select
    last_day,
    source,
    'Sales{{ of_source("source") }} are dated after today, on ' || len(future_days)
    || ' day(s) such as ' || array_to_string(future_days[-5:], ', ')
    || '. Mend their dates, check sales_timezone, or leave them out with sales_filter.'
from sold
where future_days is not null
