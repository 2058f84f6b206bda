{{ config(materialized='on_change', meta={'ignores': ['builds']}) }}

with listed as (
    select
        if(source = 'sales', path, path[len(source) + 3:]) as path,
        case when kind = 'data' then 'current' else 'ignored' end as status,
        size_bytes,
        modified_at,
        cast(sum(row_count) as bigint) as rows_read,
        {%- for outcome in ['kept', 'filtered', 'rejected', 'waiting'] %}
            cast(sum(case when outcome = '{{ outcome }}' then row_count else 0 end) as bigint) as rows_{{ outcome }},
        {%- endfor %}
        min(day) as first_day,
        max(day) as last_day,
        version_id as file_id,
        source
    from {{ ref('sales_lake', 'int_gate') }}
    where is_listed and role = 'sales'
    group by all
),

earlier as (
    select *
    from {{ earlier('lake_files') or "(select *, '' as added_build_id, '' as removed_build_id from listed where false)" }}
)

select
    listed.* exclude (rows_waiting, source), -- noqa: RF02
    coalesce(earlier.added_build_id, {{ running_build() }}) as added_build_id,
    cast(null as varchar) as removed_build_id,
    listed.rows_waiting,
    listed.source
from listed
left join earlier on listed.file_id = earlier.file_id and listed.status = earlier.status

union all by name

select * replace ('removed' as status, coalesce(removed_build_id, {{ running_build() }}) as removed_build_id)
from earlier
where
    status = 'removed'
    or (status = 'current' and file_id not in (
        select listed.file_id from listed
        where listed.status = 'current'
    ))
