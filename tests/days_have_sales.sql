{{ config(severity='warn', tags=['missing_data']) }}

{%- set settings = sales_lake.settings() %}

-- Recent days with under a fifth of the sales that are usual for their weekday. A weekday that is always closed is fine.
with sold as (
    select
        source,
        day,
        sum(if(status = 'sale' or source in {{ sources_where('is_of_returns') }}, row_count, 0)) as row_count
    from {{ ref('sales_lake', 'int_gate') }}
    where is_counted and outcome = 'kept' and day <= date '{{ settings.today }}'
    group by source, day
),

-- Each source's days run to the newest sale of any, so that one which has stopped shows.
newest as (
    select max(day) as last_day from sold
),

days as (
    select
        sold.source,
        newest.last_day,
        cast(unnest(generate_series(min(sold.day), newest.last_day, interval 1 day)) as date) as day
    from sold
    cross join newest
    where sold.day >= newest.last_day - {{ settings.window_days }} - 56
    group by sold.source, newest.last_day
),

compared as (
    select
        days.*,
        coalesce(sold.row_count, 0) as sales,
        median(sales) over same_weekday as usual_sales,
        count(*) over same_weekday as weeks_seen
    from days
    left join sold on days.source = sold.source and days.day = sold.day
    window same_weekday as (partition by days.source, isodow(days.day) order by days.day rows between 8 preceding and 1 preceding)
)

select
    day,
    sales,
    usual_sales,
    source,
    'Few or no sales{{ of_source("source") }} on '
    || string_agg(day, ', ' order by day) over (partition by source)
    || '. Deliver the missing files, or list the days that were quiet in sales_quiet_days.' as problem
from compared
where
    weeks_seen >= 2 and usual_sales >= 5 and sales < usual_sales / 5
    and day >= last_day - {{ settings.window_days }} and day < date '{{ settings.today }}'
    and not list_contains({{ quiet_days() }}, day)
