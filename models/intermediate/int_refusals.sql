{{ config(materialized='ephemeral') }}

{%- set max_share = setting('max_rejected_share') %}
{%- set max_values = 100000 %}

-- The seed's own faults stop the build there.
-- depends_on: {{ ref('int_category_ancestors') }}
with lake as (
    select * from {{ ref('int_file_days') }}
),

accepted_before as (
    {{ accepted_before('lake') }}
),

files as (
    select
        file_id,
        path,
        sum(row_count) as rows_read,
        sum(case when outcome = 'rejected' then row_count else 0 end) as rows_rejected,
        max_by(status, case when outcome = 'rejected' then row_count end) as main_reason
    from lake
    where kind = 'data'
    group by all
),

miscounted_files as (
    select min(files.path) || ' gave another number of rows than its footer states. Replace the file.' as problem
    from files
    inner join {{ file_plan() }} as plan on files.file_id = plan.file_id
    where plan.row_count != files.rows_read
    having count(*) > 0
),

rejections as (
    select
        path,
        rows_read,
        rows_rejected,
        main_reason
    from files
    union all
    select
        'the lake',
        sum(rows_read),
        sum(rows_rejected),
        max_by(main_reason, rows_rejected)
    from files
),

too_many_rejections as (
    select
        'Too many rows of ' || path || ' are rejected: ' || rows_rejected || ' of ' || rows_read
        || ', mostly for: ' || main_reason || '. Mend the data or sales_columns (dates are ISO, a discount_rate'
        || ' is from 0 to 1), leave the rows out with sales_filter or sales_exclude,'
        || ' or raise sales_max_rejected_share from {{ max_share }}.' as problem
    from rejections
    where rows_rejected >= 10 and rows_rejected > rows_read * cast('{{ max_share }}' as decimal(13, 12))
),

emptied_days as (
    select
        'Removed files leave ' || count(distinct day) || ' reported day(s) with no rows, from ' || min(day)
        || ' to ' || max(day) || ' (such as ' || min(path) || '). If the lake is half mounted or being'
        || ' overwritten, build again later. To drop these days, set sales_allow_removals: true.'
        || ' To keep them while their files expire, set sales_freeze_before.' as problem
    from accepted_before
    where
        not {{ setting('allow_removals') }}
        and outcome = 'kept'
        and day >= date '{{ setting("freeze_before") or "0001-01-01" }}'
        and path not in (select files.path from files)
        and day not in (
            select lake.day from lake
            where lake.outcome = 'kept'
        )
    having count(*) > 0
),

frozen_feed as (
    select
        'This database was built from a change feed, whose days cannot be frozen.'
        || ' Build once without sales_freeze_before.' as problem
    from accepted_before
    where status = 'superseded' and {{ setting('freeze_before') is not none }}
    having count(*) > 0
),

mixed_currencies as (
    select
        'The currency column has several values, such as ' || min(min_currency) || ' in '
        || min_by(path, min_currency) || ' and ' || max(max_currency) || ' in ' || max_by(path, max_currency)
        || '. Convert to one currency by mapping amount in sales_columns, or keep one with sales_filter.' as problem
    from lake
    where outcome = 'kept'
    having min(min_currency) != max(max_currency)
),

order_lines as (
    select
        'The rows look like order lines: ' || sum(repeated_rows) || ' of ' || sum(sampled_rows)
        || ' sampled rows repeat the id, time and country of another. Set sales_row_is to line,'
        || ' or to order if each row is a whole order.' as problem
    from {{ ref('int_file_samples') }}
    where
        file_id in (
            select plan.file_id from {{ file_plan() }} as plan
            where plan.needs_sample
        )
    having sum(repeated_rows) > 0.05 * sum(sampled_rows)
),

double_deliveries as (
    select
        min(path) || ' and ' || max(path) || ' are byte for byte the same, so their sales would count twice.'
        || ' Delete one, or leave it out with sales_exclude.' as problem
    from suspected_deliveries
    group by delivery, checksum
    having count(*) > 1
),

too_many_values as (
    select
        'The lake has about ' || approx_count_distinct(category) || ' categories and '
        || approx_count_distinct(country) || ' countries, and the limit is {{ max_values }} of each.'
        || ' Check sales_columns. Finer columns belong in sales_dimensions.' as problem
    from {{ ref('int_file_summaries') }}
    where file_id in (select files.file_id from files)
    having greatest(approx_count_distinct(category), approx_count_distinct(country)) > 1.5 * {{ max_values }}
),

second_regions as (
    select
        'In the seed country_regions, ' || min(country) || ' is in more than one region: ' || min(region)
        || ' and ' || max(region) || '. Keep one.' as problem
    from {{ ref('country_regions') }}
    where trim(region) != ''
    group by {{ folded('country') }}
    having count(distinct {{ folded('region') }}) > 1
)

select * from miscounted_files
union all
select * from too_many_rejections
union all
select * from emptied_days
union all
select * from frozen_feed
union all
select * from mixed_currencies
union all
select * from order_lines
union all
select * from double_deliveries
union all
select * from too_many_values
union all
select * from second_regions
