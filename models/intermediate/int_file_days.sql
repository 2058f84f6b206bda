with summaries as (
    select
        file_id,
        day,
        status,
        sum(row_count) as row_count,
        sum(gross_amount - discount_amount) as net_amount,
        min(case when row_count > 0 then min_currency end) as min_currency,
        max(case when row_count > 0 then max_currency end) as max_currency,
        sum(hash(hash(cell_id, row_count, gross_amount, discount_amount, discount_rate))) as cells_digest,
        sum(superseded_rows) as superseded_rows,
        sum(superseded_digest) as superseded_digest
    from {{ ref('int_current_summaries') }}
    group by all
),

slices as (
    select
        file_id,
        day,
        status,
        row_count,
        net_amount,
        min_currency,
        max_currency,
        cells_digest,
        null as superseded_digest
    from summaries
    where row_count > 0

    union all

    select
        file_id,
        day,
        'superseded' as status,
        sum(superseded_rows) as row_count,
        null as net_amount,
        null as min_currency,
        null as max_currency,
        null as cells_digest,
        sum(superseded_digest) as superseded_digest
    from summaries
    where superseded_rows > 0
    group by file_id, day
)

select
    files.file_id,
    files.path,
    files.kind,
    files.size_bytes,
    files.modified_at,
    slices.day,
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
    slices.cells_digest,
    slices.superseded_digest
from {{ ref('stg_files') }} as files
left join slices on files.file_id = slices.file_id
