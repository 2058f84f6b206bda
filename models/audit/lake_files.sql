{%- set earlier = last_built('lake_files') -%}

with listed as (
    select
        path,
        case when kind = 'data' then 'current' else 'ignored' end as status,
        size_bytes,
        modified_at,
        cast(sum(row_count) as bigint) as rows_read,
        {%- for outcome in ['kept', 'filtered', 'rejected'] %}
            cast(sum(case when outcome = '{{ outcome }}' then row_count else 0 end) as bigint) as rows_{{ outcome }},
        {%- endfor %}
        min(day) as first_day,
        max(day) as last_day,
        file_id
    from {{ ref('int_gate') }}
    where is_listed
    group by all
),

earlier as (
    {% if earlier -%}
        select * from {{ earlier }}
    {%- else -%}
        select *, '' as added_build_id, '' as removed_build_id from listed where false
    {%- endif %}
)

select
    listed.*,
    coalesce(earlier.added_build_id, '{{ invocation_id }}') as added_build_id,
    cast(null as string) as removed_build_id
from listed
left join earlier on listed.file_id = earlier.file_id and listed.status = earlier.status

union all by name

select * replace ('removed' as status, coalesce(removed_build_id, '{{ invocation_id }}') as removed_build_id)
from earlier
where
    status = 'removed'
    or (status = 'current' and file_id not in (
        select listed.file_id from listed
        where listed.status = 'current'
    ))
