-- Each category has a target for each month, up to the end of the last year of sales.
with sold as (
    select
        date_trunc('month', date) as month,
        category,
        sum(amount * (1 - discount_rate)) / count(distinct date) * day(last_day(month)) as pace
    from read_parquet($files)
    group by month, category
),

months_to_come as (
    select month + interval 1 year as month, category, pace * 1.12 as pace from sold
    where sold.month + interval 1 year > (select max(month) from sold)
        and year(sold.month) + 1 = (select year(max(month)) from sold)
)

select
    -- The 15th is in the month's own period in a retail calendar too.
    month::date + 14 as day,
    category,
    round(pace * (0.93 + hash(month(month), category) % 15 / 100), -1)::bigint as amount
from (from sold union all from months_to_come)
order by all
