{%- set settings = sales_lake.settings() %}
{%- set max_share = "cast('%s' as decimal(13, 12))" % settings.max_rejected_share %}

with lookups as (
    {{ lookup_bits() }}
),

listed as (
    select * from {{ ref('sales_lake', 'int_file_days') }}
    where is_listed and kind = 'data'
),

newest_files as (
    select
        source,
        lookup,
        max(modified_at) as modified_at
    from listed
    where role = 'lookup'
    group by source, lookup
),

matches as (
    select
        lookups.source,
        lookups.lookup as name,
        sales.path,
        sales.row_count,
        sales.unmatched & lookups.lookup_bit != 0 as is_unmatched,
        sales.outcome = 'waiting' and sales.modified_at < newest_files.modified_at - interval 1 day as is_overdue
    from listed as sales
    inner join lookups on sales.source = lookups.source
    left join newest_files on lookups.source = newest_files.source and lookups.lookup = newest_files.lookup
    where sales.outcome != 'filtered'
),

totals as (
    select
        name,
        sum(row_count) as all_rows,
        sum(row_count) filter (where is_unmatched) as unmatched_rows,
        sum(row_count) filter (where is_unmatched and is_overdue) as overdue_rows,
        min(path) filter (where is_unmatched) as path,
        min(path) filter (where is_unmatched and is_overdue) as overdue_path
    from matches
    group by source, name
),

judged as (
    select
        *,
        case
            when unmatched_rows = all_rows
                then
                    'The lookup ' || name || ' matches no row at all, in ' || path || ' or elsewhere. Check its key and match,'
                    || ' or set its optional to true.'
            when overdue_rows > all_rows * {{ max_share }}
                then
                    overdue_rows || ' of ' || all_rows || ' rows wait for the lookup ' || name || ' in files over a day older'
                    || ' than its newest, such as ' || overdue_path || '. Deliver what it lacks, or raise'
                    || ' sales_max_rejected_share from {{ settings.max_rejected_share }}.'
        end as fault
    from totals
    where unmatched_rows > 0
),

bits as (
    select
        source,
        bit_or(lookup_bit) as lookup_bits
    from lookups
    group by source
),

-- A null key is not unmatched, but a row that waits with one would never count.
keyed as (
    select
        listed.*,
        listed.outcome = 'waiting' and listed.unmatched & bits.lookup_bits = 0 as is_keyless
    from listed
    inner join bits on listed.source = bits.source
    where listed.role = 'sales' and listed.outcome != 'filtered'
),

keyless as (
    select
        sum(row_count) as all_rows,
        sum(row_count) filter (where is_keyless) as keyless_rows,
        min(path) filter (where is_keyless) as path
    from keyed
    group by source
)

select
    if(fault is null, 'warning', 'error') as severity,
    coalesce(
        fault,
        unmatched_rows || ' row(s) have no match in the lookup ' || name || ', such as in ' || path
        || '. The table unmatched_keys lists them. If that is normal, set its optional to true.'
    ) as problem
from judged

union all

select
    if(keyless_rows >= least(10, all_rows) and keyless_rows > all_rows * {{ max_share }}, 'error', 'warning'),
    keyless_rows || ' of ' || all_rows || ' rows, such as in ' || path || ', need a lookup for their date, amount, currency or'
    || ' filter, and their key is null. Mend the keys or the match, give a default with coalesce, or leave them out with'
    || ' sales_filter.'
from keyless
where keyless_rows > 0
