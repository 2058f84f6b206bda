{{ config(
    materialized='on_change',
    meta={'ignores': ['builds', 'lake_files']},
    post_hook='{{ sales_lake.engine().reported() if sales_lake.is_building() }}'
) }}

{%- set history = earlier('int_day_history') %}
{%- set totals = ['total_lines', 'gross_revenue', 'discount_amount', 'returned_amount', 'net_revenue'] %}

with cells as (
    select
        day,
        {{ summed_metrics() }},
        {{ summed_margins() }},
        sum(hash(hash(
            upper(category), upper(country), total_orders, total_lines,
            gross_revenue, discount_amount, returned_amount, discount_rate_sum
        ))) as cells_digest
    from {{ ref('sales_lake', 'daily_sales') }}
    group by day
),

measures as (
    select
        day,
        cast(map_from_entries([
            {%- for measure in fields().measures | sort(attribute='column') %}
                ('{{ measure.shown_as }}', sum({{ measure.column }})),
            {%- endfor %}
        ]) as map (varchar, decimal(38, 12))) as measures
    from {{ ref('sales_lake', 'int_accepted_sales') }}
    group by day
),

days as (
    select
        cells.* exclude (discount_rate_sum, avg_discount), -- noqa: RF02
        measures.measures
    from cells
    left join measures on cells.day = measures.day
),

history as (
    select *
    from {{ history or "(select *, 0 as report_number, '' as build_id from days where false)" }}
),

latest as (
    select * from history
    qualify row_number() over (partition by day order by report_number desc) = 1
),

builds as (
    select * from {{ source('state', 'builds') }}
),

-- A mistyped day in the future must not make every new day a late one.
newest as (
    select max(day) as day from history
    where day <= date '{{ settings().today }}'
),

-- If a build took in files and then died, the days that they change are recorded under that build.
unfinished as (
    select arg_max(build_id, started_at) as build_id
    from builds
    where
        started_at > (
            select coalesce(max(done.started_at), '-infinity') from builds as done
            where done.build_id in (select latest.build_id from latest) or done.tests_passed > 0 and done.status = 'success'
        )
        and build_id in (
            select unnest([files.added_build_id, files.removed_build_id]) from {{ ref('sales_lake', 'lake_files') }} as files
        )
)

select
    coalesce((select unfinished.build_id from unfinished), {{ running_build() }}) as build_id,
    coalesce(days.day, latest.day) as day,
    coalesce(latest.report_number, 0) + 1 as report_number,
    {%- for metric in totals %}
        coalesce(days.{{ metric }}, 0) as {{ metric }},
    {%- endfor %}
    days.units,
    days.cost,
    days.gross_margin,
    days.measures,
    days.cells_digest,
    cast({{ engine().causes() if execute else [] }} as varchar[]) as causes,
    latest.day is not null or coalesce(days.day < newest.day, false) as is_restatement,
    true as has_cells,
    {{ running_build() }} as recorded_by
from days
full join latest on days.day = latest.day
cross join newest
where
    days.cells_digest is distinct from latest.cells_digest
    or days.units is distinct from latest.units
    or days.cost is distinct from latest.cost
    or days.measures is distinct from latest.measures

union all by name

select * from history
