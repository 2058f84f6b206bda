{%- set settings = sales_lake.settings() %}
{%- set max_share = "cast('%s' as decimal(13, 12))" % settings.max_rejected_share %}

-- depends_on: {{ ref('sales_lake', 'int_file_summaries') }}
with lake as (
    select * from {{ ref('sales_lake', 'int_file_days') }}
    where is_listed and role = 'sales' and kind = 'data'
),

reasons as (
    select
        path,
        status as reason,
        sum(row_count) as row_count,
        case status
            when 'unreadable number'
                then
                    'Text with a digit is no number, or could be two, so its size is unknown.'
                    || ' It is in that file or in one of its lookups. Mend it, convert it in'
                    || ' sales_columns (as in try_cast(replace(amount::varchar, '','', '''') as decimal(18, 6))),'
                    || ' or set the decimal of sales_csv.'
            when 'delete without version'
                then
                    'A delete has no version, so it is unknown what it deletes. Give sales_version a value for'
                    || ' deletes, as in coalesce(updated_at, deleted_at).'
            when 'filter on a missing column'
                then
                    'The file lacks a column of sales_filter, so all its rows would be left out. Say what its absence'
                    || ' means, as in coalesce(status, ''paid'') != ''cancelled''.'
        end as fault,
        case
            when status = 'missing or unreadable date'
                then
                    'Dates are ISO, from 1900 to 2199. For others set the date_format of sales_csv (date_format: excel'
                    || ' for numbers such as 45717), or map them with strptime or to_timestamp.'
            when status != 'discount outside 0 to 1' then ''
            when source in {{ sources_where('has_discount_amount') }}
                then 'A discount_amount has the sign of its amount: if it is stored with the other, map -discount.'
            else 'A discount_rate is from 0 to 1: divide a percentage by 100.'
        end as hint
    from lake
    where outcome = 'rejected'
    group by source, path, status
),

worst_reasons as (
    select * from reasons
    where fault is null
    qualify row_number() over (partition by path order by row_count desc, reason asc) = 1
),

files as (
    select
        source,
        version_id,
        path,
        sum(row_count) as rows_read,
        coalesce(sum(row_count) filter (where outcome = 'rejected'), 0) as rows_rejected,
        rows_rejected = sum(row_count) filter (where status != 'total or note') as is_all_rejected,
        sum(absolute_amount) filter (where outcome in ('kept', 'rejected')) as amount_read,
        sum(absolute_amount) filter (where outcome = 'rejected') as amount_rejected
    from lake
    group by all
),

rejections as (
    select
        path as place,
        path,
        rows_rejected,
        (rows_rejected >= 10 and rows_rejected > rows_read * {{ max_share }})
        or (rows_rejected >= 5 and is_all_rejected and {{ max_share }} < 1) as is_too_many,
        rows_rejected || ' of ' || rows_read as share
    from files
    union all
    select
        'the lake{{ of_source("source") }}',
        arg_max(path, (rows_rejected, path)),
        sum(rows_rejected),
        sum(rows_rejected) >= 10
        and (sum(rows_rejected) > sum(rows_read) * {{ max_share }} or sum(amount_rejected) > sum(amount_read) * {{ max_share }}),
        sum(rows_rejected) || ' of ' || sum(rows_read)
        || coalesce(
            ', with ' || cast(100 * sum(amount_rejected) / nullif(sum(amount_read), 0) as integer) || '% of the amounts', ''
        )
    from files
    group by source
)

(
    select
        'error' as severity,
        row_count || ' row(s) of ' || path || ' cannot be used<sample>. ' || fault as problem,
        path,
        reason
    from reasons
    where fault is not null
    order by path, reason
    limit 1
)

union all by name

(
    select
        'error' as severity,
        'Too many rows of ' || rejections.place || ' are rejected: ' || rejections.share || ', mostly for: '
        || worst_reasons.reason || '<sample>' || if(rejections.place != rejections.path, ' in ' || rejections.path, '') || '. '
        || worst_reasons.hint || ' Mend the data or sales_columns, leave the rows out with sales_filter or sales_exclude,'
        || ' or raise sales_max_rejected_share from {{ settings.max_rejected_share }}.' as problem,
        rejections.path,
        worst_reasons.reason
    from rejections
    inner join worst_reasons on rejections.path = worst_reasons.path
    where rejections.is_too_many
    order by rejections.place != rejections.path, rejections.place
    limit 1
)

union all by name

select
    'error' as severity,
    min(files.path) || ' gave another number of rows than its footer states. Replace the file.' as problem
from files
inner join {{ ref('sales_lake', 'stg_files') }} as footers on files.version_id = footers.version_id
where footers.row_count != files.rows_read
having count(*) > 0

union all by name

(
    select
        'rejection' as severity,
        'Rejected rows: ' || row_count || ' in ' || path || ' (' || reason || ')<sample>. '
        || if(hint = '', '', hint || ' ') || 'The table rejected_rows lists all ' || sum(row_count) over () || '.' as problem,
        path,
        reason
    from reasons
    order by row_count desc, path asc, reason asc
    limit 3
)
{%- if execute and engine().mappings | selectattr('settings.is_of_returns') | list %}

    union all by name

    select
        'error' as severity,
        'The returns have positive amounts, as in ' || min(lake.path) filter (where summaries.positive_rows > 0)
        || ', and negative ones, as in ' || min(lake.path) filter (where summaries.negative_rows > 0)
        || '. If the sign tells a sale from a return, give them row_is: line, and amounts that are negative for returns.'
            as problem
    from {{ ref('sales_lake', 'int_file_summaries') }} as summaries
    inner join lake on summaries.file_id = lake.file_id and summaries.day = lake.day
    where summaries.status = 'return' and lake.status = 'return'
    group by lake.source
    having sum(summaries.positive_rows) > 0 and sum(summaries.negative_rows) > 0
{%- endif %}
