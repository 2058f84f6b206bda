{{ config(materialized='view') }}

with days as (
    select
        day,
        coalesce(sum(row_count) filter (where is_counted and outcome = 'kept'), 0) as frozen_rows,
        coalesce(sum(row_count) filter (where is_listed and outcome = 'kept'), 0) as lake_rows,
        coalesce(sum(net_amount) filter (where is_counted and outcome = 'kept'), 0) as frozen_net_revenue,
        coalesce(sum(net_amount) filter (where is_listed and outcome = 'kept'), 0) as lake_net_revenue,
        list_sort(list(distinct file_id) filter (where is_listed)) as lake_file_ids,
        list_sort(list(distinct file_id) filter (where is_counted)) as frozen_file_ids,
        list_sort(list(distinct path) filter (where is_listed)) as paths
    from {{ ref('int_gate') }}
    where day is not null
    group by day
)

select
    day,
    cast(frozen_rows as bigint) as frozen_rows,
    cast(lake_rows as bigint) as lake_rows,
    frozen_net_revenue,
    lake_net_revenue,
    paths
from days
-- Files that only expire are no change.
where lake_file_ids is not null and not list_has_all(coalesce(frozen_file_ids, []), lake_file_ids)
