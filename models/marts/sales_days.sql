{{ config(materialized='on_change') }}

{%- set settings = sales_lake.settings() %}
{%- set is_retail = settings.calendar != 'months' %}
{%- set weeks = (settings.calendar if is_retail and execute else '4-4-5').split('-') | map('int') | list %}

with needed as (
    select day from {{ ref('sales_lake', 'int_daily_totals') }}
    where level = 'all'
    union
    select day from {{ source('state', 'targets') }}
),

-- A year of weeks starts on the week's first day that is nearest to the first of the month.
starts as (
    select
        numbers.year_number,
        make_date(numbers.year_number, {{ settings.year_starts }}, 1) as of_months,
        of_months + cast(({{ settings.week_start_number }} - isodow(of_months) + 10) % 7 - 3 as integer) as of_weeks
    from (select distinct year(needed.day) + unnest(range(-2, 3)) as year_number from needed) as numbers
),

years as (
    select
        this_year.year_number,
        this_year.{{ 'of_weeks' if is_retail else 'of_months' }} as year_start,
        next_year.{{ 'of_weeks' if is_retail else 'of_months' }} - 1 as year_end
    from starts as this_year
    inner join starts as next_year on this_year.year_number + 1 = next_year.year_number
),

days as (
    select
        years.*,
        years.year_start + cast(unnest(range(years.year_end - years.year_start + 1)) as integer) as day
    from years
    semi join needed on needed.day between years.year_start and years.year_end
),

-- Months and weeks are counted from 0 here. A 53rd week joins the last period.
numbered as (
    select
        days.*,
        starts.year_number as week_year,
        (days.day - starts.of_weeks) // 7 as week_number,
        starts.of_weeks + cast(week_number * 7 as integer) as week_start,
        {% if is_retail -%}
            least(week_number, 51) // 13 * 3
            + cast(least(week_number, 51) % 13 >= {{ weeks[0] }} as integer)
            + cast(least(week_number, 51) % 13 >= {{ weeks[0] + weeks[1] }} as integer) as month_number
        {%- else -%}
            date_diff('month', days.year_start, days.day) as month_number
        {%- endif %}
    from days
    asof inner join starts on days.day >= starts.of_weeks
)

select
    day,
    week_start,
    week_start + 6 as week_end,
    format('{}-W{:02d}', week_year, week_number + 1) as week_label,
    min(day) over same_month as month_start,
    max(day) over same_month as month_end,
    {{ "format('{}-P{:02d}', year_number, month_number + 1)" if is_retail else "strftime(day, '%Y-%m')" }} as month_label,
    min(day) over same_quarter as quarter_start,
    max(day) over same_quarter as quarter_end,
    format('{}-Q{}', year_number, month_number // 3 + 1) as quarter_label,
    year_start,
    year_end,
    cast(year_number as varchar) as year_label
from numbered
window
    same_month as (partition by year_number, month_number),
    same_quarter as (partition by year_number, month_number // 3)
