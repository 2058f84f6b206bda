{{ config(materialized='lazy_view') }}

select
    history.build_id,
    builds.started_at as restated_at,
    history.day,
    {%- for metric in ['total_lines', 'gross_revenue', 'discount_amount', 'returned_amount', 'net_revenue'] %}
        coalesce(previous.{{ metric }}, 0) as old_{{ metric }},
        history.{{ metric }} as new_{{ metric }},
    {%- endfor %}
    {%- for event in ['added', 'removed'] %}
        (
            select list_sort(coalesce(list({{ shown_path('files.source', 'files.path') }}), []))
            from {{ ref('sales_lake', 'lake_files') }} as files
            where
                files.{{ event }}_build_id = history.build_id
                and files.status != 'ignored'
                and (
                    files.source in {{ sources_where('is_change_feed') }}
                    or history.day between files.first_day and files.last_day
                )
        ) as files_{{ event }},
    {%- endfor %}
    history.net_revenue - coalesce(previous.net_revenue, 0) as net_revenue_change,
    {%- for metric in ['units', 'cost', 'gross_margin', 'measures'] %}
        previous.{{ metric }} as old_{{ metric }},
        history.{{ metric }} as new_{{ metric }},
    {%- endfor %}
    history.causes
from {{ ref('sales_lake', 'int_day_history') }} as history
left join {{ ref('sales_lake', 'int_day_history') }} as previous
    on history.day = previous.day and history.report_number = previous.report_number + 1
left join {{ source('state', 'builds') }} as builds on history.build_id = builds.build_id
where history.is_restatement
