with summaries as (
    select
        file_id,
        day,
        status,
        sum(row_count) as row_count,
        sum(gross_amount - discount_amount) as net_amount,
        min(nullif(upper(trim(currency)), '')) as min_currency,
        max(nullif(upper(trim(currency)), '')) as max_currency
    from {{ ref('int_current_summaries') }}
    group by all
),

superseded as (
    select
        file_id,
        day,
        count(*) as row_count,
        sum(hash(hash(file_id, file_row))) as superseded_digest
    from {{ ref('int_repeated_keys') }}
    where is_superseded
    group by all
),

slices as (
    select
        *,
        null as superseded_digest
    from summaries
    where row_count > 0

    union all

    select
        file_id,
        day,
        'superseded' as status,
        row_count,
        null as net_amount,
        null as min_currency,
        null as max_currency,
        superseded_digest
    from superseded
)

select
    files.file_id,
    files.path,
    files.kind,
    files.size_bytes,
    files.modified_at,
    case when slices.day between date '0001-01-01' and date '9999-12-31' then slices.day end as day,
    slices.status,
    case
        when slices.status in ('sale', 'return') then 'kept'
        when slices.status in ('filtered', 'deleted', 'superseded') then 'filtered'
        when slices.status is not null then 'rejected'
    end as outcome,
    cast(coalesce(slices.row_count, 0) as bigint) as row_count,
    slices.net_amount,
    slices.min_currency,
    slices.max_currency,
    slices.superseded_digest
from {{ ref('stg_files') }} as files
left join slices on files.file_id = slices.file_id
