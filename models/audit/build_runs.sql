{{ config(materialized='lazy_view') }}

with warnings as (
    select
        build_id,
        list({ 'message': message, 'found_by': found_by, 'is_standing': is_standing } order by message) as warnings
    from {{ source('state', 'warnings') }}
    group by build_id
)

select
    builds.*,
    coalesce(warnings.warnings, []) as warnings
from {{ source('state', 'builds') }} as builds
left join warnings on builds.build_id = warnings.build_id
