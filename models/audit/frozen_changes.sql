{{ config(materialized='lazy_view') }}

with slices as (
    select * from {{ ref('sales_lake', 'int_gate') }}
    where day < {{ frozen_before() }} and outcome = 'kept'
),

readings as (
    select distinct
        file_id,
        day,
        path,
        currency,
        cost_currency,
        rate,
        cost_rate,
        is_listed,
        is_counted
    from slices
),

cells as (
    select
        readings.is_listed,
        readings.is_counted,
        readings.path,
        summaries.day,
        {{ spelling('summaries.category') }} as category,
        {{ spelling('summaries.country') }} as country,
        hash({{ folded('summaries.category') }}, {{ folded('summaries.country') }}, summaries.status) % 1000003 as weight,
        summaries.row_count,
        {%- for each in fields().mapped_sums %}
            coalesce(summaries.{{ each.column }}, 0) as {{ each.column }},
        {%- endfor %}
        readings.rate,
        readings.cost_rate
    from {{ ref('sales_lake', 'int_file_summaries') }} as summaries
    inner join readings
        on
            summaries.file_id = readings.file_id and summaries.day = readings.day
            and summaries.currency is not distinct from readings.currency
            and summaries.cost_currency is not distinct from readings.cost_currency
    where summaries.status in ('sale', 'return')
),

-- Sums that are weighted by their cell are equal just when the cells are, however the rows lie in files.
figures as (
    select
        day,
        path,
        {%- for side in ['listed', 'counted'] %}
            [
                {%- for each in fields().mapped_sums %}
                    sum({{ converted(each.column, each.rate or 'null') }} * weight) filter (where is_{{ side }}),
                {%- endfor %}
                sum(row_count * weight) filter (where is_{{ side }})
            ] as {{ side }}_figures,
        {%- endfor %}
        bool_or(is_listed) as is_listed
    from cells
    group by day, rollup(path)
),

-- Files that only expire, or move as they were, are no change.
changed_days as (
    select files.day from figures as files
    where
        files.listed_figures is distinct from files.counted_figures
        and files.path in (
            select gate.path from {{ ref('sales_lake', 'int_gate') }} as gate
            where gate.is_listed and gate.kind = 'data'
        )
        and not exists (
            select 1 from figures as others
            where
                files.is_listed and others.day = files.day and others.counted_figures = files.listed_figures
                and others.path is not null and others.listed_figures is distinct from others.counted_figures
        )

    intersect

    select day from figures
    where path is null and listed_figures is distinct from counted_figures
),

converted_cells as (
    select
        day,
        is_listed,
        is_counted,
        category,
        country,
        {{ folded('category') }} as category_key,
        {{ folded('country') }} as country_key,
        sum(gross_amount - discount_amount) as net_amount,
        rate
    from cells
    where day in (select changed_days.day from changed_days)
    group by all
),

revenues as (
    select
        day,
        min(category) as category,
        min(country) as country,
        coalesce(sum({{ converted('net_amount', 'rate') }}) filter (where is_counted), 0) as frozen_net_revenue,
        coalesce(sum({{ converted('net_amount', 'rate') }}) filter (where is_listed), 0) as lake_net_revenue
    from converted_cells
    group by day, category_key, country_key
),

-- What some cells gain and others lose has moved.
differences as (
    select
        day,
        least(
            sum(greatest(lake_net_revenue - frozen_net_revenue, 0)), sum(greatest(frozen_net_revenue - lake_net_revenue, 0))
        ) as moved_net_revenue,
        list(struct_pack(category, country, frozen_net_revenue, lake_net_revenue) order by category, country) as changes
    from revenues
    where frozen_net_revenue != lake_net_revenue
    group by day
),

totals as (
    select
        day,
        cast(coalesce(sum(row_count) filter (where is_counted), 0) as bigint) as frozen_rows,
        cast(coalesce(sum(row_count) filter (where is_listed), 0) as bigint) as lake_rows,
        coalesce(sum(net_amount) filter (where is_counted), 0) as frozen_net_revenue,
        coalesce(sum(net_amount) filter (where is_listed), 0) as lake_net_revenue,
        coalesce(list_sort(list(distinct path) filter (where is_listed)), []) as paths
    from slices
    where day in (select changed_days.day from changed_days)
    group by day
)

select
    totals.*,
    coalesce(differences.moved_net_revenue, 0) as moved_net_revenue,
    coalesce(differences.changes, []) as changes
from totals
left join differences on totals.day = differences.day
