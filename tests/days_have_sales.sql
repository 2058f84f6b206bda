{{ config(severity='warn', tags=['missing_data']) }}

{%- set settings = sales_lake.settings() %}

-- Recent days with under a fifth of the sales that are usual for their weekday. A weekday that is always closed is fine.
with sold as (
    select
        day,
        sum(total_lines) as total_lines
    from {{ ref('sales_lake', 'int_daily_totals') }}
    where level = 'all' and day <= date '{{ settings.today }}'
    group by day
),

days as (
    select
        cast(unnest(generate_series(min(day), max(day), interval 1 day)) as date) as day,
        max(day) as last_day
    from sold
    where day >= (select max(newest.day) - {{ settings.window_days }} - 56 from sold as newest)
),

compared as (
    select
        days.*,
        coalesce(sold.total_lines, 0) as sales,
        median(sales) over same_weekday as usual_sales,
        count(*) over same_weekday as weeks_seen
    from days
    left join sold on days.day = sold.day
    window same_weekday as (partition by isodow(days.day) order by days.day rows between 8 preceding and 1 preceding)
)

select
    day,
    sales,
    usual_sales,
    'Few or no sales on ' || string_agg(day, ', ' order by day) over ()
    || '. Deliver the missing files, or list the days that were quiet in sales_quiet_days.' as problem
from compared
where
    weeks_seen >= 2 and usual_sales >= 5 and sales < usual_sales / 5
    and day >= last_day - {{ settings.window_days }} and day < date '{{ settings.today }}'
    and not list_contains({{ quiet_days() }}, day)
