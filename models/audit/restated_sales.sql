{{ config(materialized='lazy_view') }}

with history as (
    select * from {{ ref('sales_lake', 'int_day_history') }}
),

reported as (
    select * from {{ source('state', 'reported_sales') }}
),

-- An early release kept only each day's totals.
restated as (
    select
        history.build_id,
        history.day,
        history.report_number,
        coalesce(previous.net_revenue, 0) as old_net_revenue,
        history.net_revenue as new_net_revenue,
        history.has_cells and coalesce(previous.has_cells, true) as has_cells
    from history
    left join history as previous on history.day = previous.day and history.report_number = previous.report_number + 1
    where history.is_restatement
),

sides as (
    {%- for reports_back in [0, 1] %}
        select
            restated.build_id,
            restated.day,
            restated.report_number,
            reported.category,
            reported.country,
            {{ folded('reported.category') }} as category_key,
            {{ folded('reported.country') }} as country_key,
            reported.net_revenue,
            {{ reports_back == 0 }} as is_new
        from restated
        inner join reported
            on restated.day = reported.day and reported.report_number = restated.report_number - {{ reports_back }}
        where restated.has_cells
        {{ 'union all' if not loop.last }}
    {%- endfor %}
),

cells as (
    select
        build_id,
        day,
        arg_max(category, is_new) as category,
        arg_max(country, is_new) as country,
        sum(if(is_new, 0, net_revenue)) as old_net_revenue,
        sum(if(is_new, net_revenue, 0)) as new_net_revenue
    from sides
    group by build_id, day, report_number, category_key, country_key

    union all by name

    select
        build_id,
        day,
        old_net_revenue,
        new_net_revenue
    from restated
    where not has_cells
)

select * from cells
where old_net_revenue != new_net_revenue
