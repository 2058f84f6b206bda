{%- set max_values = 100000 %}

with files as (
    select * from {{ ref('sales_lake', 'stg_files') }}
),

repeats as (
    select * from {{ source('state', 'repeats') }}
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
                repeated_rows || ' of the ' || row_count || ' rows of ' || path || ' repeat rows of other files, such as '
                || other_path || ', and would count twice. Delete the copy, or wait for a compaction to finish. If files'
                || ' correct each other, set sales_unique_key and sales_version. If the rows are real, set sales_allow_repeats.'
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
