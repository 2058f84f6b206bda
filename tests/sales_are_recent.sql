{{ config(severity='warn', tags=['missing_data']) }}

{%- set settings = sales_lake.settings() %}
{%- set today = "date '%s'" % settings.today %}

-- The newest sale is at most sales_max_days_late old, quiet days aside, and none is dated after today.
with sold as (
    select
        max(day) filter (where day <= {{ today }}) as last_day,
        list(distinct day order by day) filter (where day > {{ today }}) as future_days
    from {{ ref('sales_lake', 'daily_sales') }}
),

quiet as (
    select count(*) as day_count
    from unnest({{ quiet_days() }}) as quiet_days (day)
    inner join sold on quiet_days.day > sold.last_day and quiet_days.day <= {{ today }}
)

select
    sold.last_day,
    coalesce('The newest sale is of ' || sold.last_day, 'There is no sale up to today')
    || ', and sales_max_days_late is {{ settings.max_days_late }}. Deliver the missing files, or list the days that'
    || ' had no sales in sales_quiet_days.' as problem
from sold
cross join quiet
where
    {{ today }} - coalesce(sold.last_day, date '1900-01-01') - quiet.day_count
    > cast({{ text(settings.max_days_late) }} as integer)

union all

select
    last_day,
    'Sales are dated after today, on ' || len(future_days) || ' day(s) such as ' || array_to_string(future_days[-5:], ', ')
    || '. Mend their dates, check sales_timezone, or leave them out with sales_filter.'
from sold
where future_days is not null
