{%- set max_values = 100000 %}

with files as (
    select * from {{ ref('sales_lake', 'stg_files') }}
),

repeats as (
    select * from {{ source('state', 'repeated_orders') }}
)

(
    select
        'error' as severity,
        case
            when is_identical
                then
                    path || ' and ' || other_path || ' are byte for byte the same, so their sales would count twice.'
                    || ' Delete one, or leave it out with sales_exclude.'
            else
                repeated_orders || ' of the ' || all_orders || ' orders of ' || path
                || if(first_day = last_day, ' on ', ' from ' || first_day || ' to ') || last_day
                || ' repeat those of other files, such as ' || other_path || ', and would count twice. '
                || coalesce(
                    'If each ' || differing_keys[1] || ' has its own orders, map ' || differing_keys[1]
                    || ' in sales_dimensions, and make it a part of order_id. ',
                    ''
                )
                || 'Delete a copy, or wait for a compaction to finish. If downloads overlap, set sales_unique_key, and if'
                || ' they correct each other, sales_version too. If the orders are real, set sales_allow_repeats.'
        end as problem
    from repeats
    order by path
    limit 1
)

union all

select
    'error',
    'The rows{{ of_source("files.source") }} look like order lines: '
    || sum(samples.repeated_rows) || ' of ' || sum(samples.sampled_rows)
    || ' sampled rows repeat the id, time and country of another. Set sales_row_is to line,'
    || ' or to order if each row is a whole order.'
from {{ ref('sales_lake', 'int_file_samples') }} as samples
inner join files on samples.file_id = files.sample_id
group by files.source
having sum(samples.repeated_rows) > 0.05 * sum(samples.sampled_rows)

union all

select
    'error',
    'The lake has about ' || approx_count_distinct(summaries.category) || ' categories and '
    || approx_count_distinct(summaries.country) || ' countries, and the limit is {{ max_values }} of each.'
    || ' Check sales_columns. Finer columns belong in sales_dimensions.'
from {{ ref('sales_lake', 'int_file_summaries') }} as summaries
semi join files on summaries.file_id = files.file_id
having greatest(approx_count_distinct(summaries.category), approx_count_distinct(summaries.country)) > 1.5 * {{ max_values }}
