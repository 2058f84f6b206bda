{{ config(materialized='incremental', incremental_strategy='append', full_refresh=false) }}

with days as (
    select
        day,
        {{ summed_metrics() }},
        sum(hash(hash(
            upper(category), upper(country), total_orders, total_lines,
            gross_revenue, discount_amount, returned_amount, discount_rate_sum
        ))) as cells_digest
    from {{ ref('daily_sales') }}
    group by day
),

latest as (
    {% if is_incremental() -%}
        select * from {{ this }}
        qualify row_number() over (partition by day order by report_number desc) = 1
    {%- else -%}
        select day, cells_digest, 0 as report_number, '' as build_id from days where false
    {%- endif %}
),

-- If a build took in files and then died, the days that they change are recorded under that build.
unfinished as (
    select arg_max(build_id, started_at) as build_id
    from {{ source('state', 'builds') }}
    where
        started_at > (
            select coalesce(max(done.started_at), '-infinity') from {{ source('state', 'builds') }} as done
            where done.build_id in (select latest.build_id from latest) or done.tests_passed > 0 and done.status = 'success'
        )
        and build_id in (select unnest([files.added_build_id, files.removed_build_id]) from {{ ref('lake_files') }} as files)
)

select
    coalesce((select unfinished.build_id from unfinished), '{{ invocation_id }}') as build_id,
    coalesce(days.day, latest.day) as day,
    coalesce(latest.report_number, 0) + 1 as report_number,
    {%- for metric in ['total_lines', 'gross_revenue', 'discount_amount', 'returned_amount', 'net_revenue'] %}
        coalesce(days.{{ metric }}, 0) as {{ metric }},
    {%- endfor %}
    days.cells_digest
from days
full join latest on days.day = latest.day
where days.cells_digest is distinct from latest.cells_digest
