{%- set settings = sales_lake.settings() %}
{%- set freeze_before = "date '%s'" % (settings.freeze_before or '0001-01-01') %}
{%- set first_open_day = 'greatest(%s, %s)' % (freeze_before, frozen_before()) %}
{%- set to_accept = ' To drop these rows, build once with SALES_ALLOW_REMOVALS=true (sales_allow_removals).' %}

with lake as (
    select * from {{ ref('sales_lake', 'int_file_days') }}
    where is_listed and kind = 'data'
),

earlier as (
    select * from {{ earlier('int_gate') or '(select * from lake where false)' }}
    where is_listed and kind = 'data'
),

datasets as (
    select
        dataset,
        bool_and(is_committed) as is_table
    from {{ ref('sales_lake', 'stg_files') }}
    group by dataset
),

-- A table's own log vouches for what was deleted from it. A source that is no longer set has lost all its files.
unvouched as (
    select earlier.* from earlier
    left join datasets on earlier.dataset = datasets.dataset
    where
        not {{ settings.allow_removals }} and earlier.row_count is distinct from 0
        and coalesce(not datasets.is_table, earlier.role = 'sales')
),

lookups as (
    {{ lookup_bits() }}
),

known as (
    select distinct version_id from earlier
),

present_files as (
    select
        lake.dataset,
        lake.role,
        lake.path,
        lake.size_bytes,
        lake.modified_at,
        sum(lake.row_count) as row_count,
        bool_and(known.version_id is null) as is_new
    from lake
    left join known on lake.version_id = known.version_id
    where lake.row_count is distinct from 0
    group by all
),

-- Files of a lookup that are gone, or cut to under half, and did not merely get another name.
gone_lookups as (
    select
        unvouched.source,
        unvouched.dataset || ': ' || unvouched.path as path,
        unvouched.size_bytes / 2 <= (
            select sum(arrived.size_bytes) from present_files as arrived
            where arrived.dataset = unvouched.dataset and arrived.path != unvouched.path and arrived.is_new
        ) as may_be_replaced,
        lookups.lookup_bit
    from unvouched
    inner join lookups on unvouched.source = lookups.source and unvouched.lookup = lookups.lookup
    anti join present_files
        on
            unvouched.dataset = present_files.dataset and unvouched.path = present_files.path
            and coalesce(2 * present_files.row_count >= unvouched.row_count, 2 * present_files.size_bytes >= unvouched.size_bytes)
    anti join present_files as renamed
        on
            unvouched.dataset = renamed.dataset and renamed.is_new
            and unvouched.size_bytes = renamed.size_bytes and unvouched.modified_at = renamed.modified_at
),

lookup_losses as (
    select
        source,
        min(path) as path,
        bool_and(may_be_replaced is true) as are_replaced,
        bit_or(lookup_bit) as lookup_bits
    from gone_lookups
    group by source
),

sides as (
    {%- for relation in ['earlier', 'lake'] %}
        select
            slices.source,
            slices.path,
            slices.day,
            slices.status,
            slices.outcome,
            slices.row_count,
            {{ relation == 'lake' }} as is_now,
            slices.outcome != 'kept' and slices.status not in ('deleted', 'superseded')
            and slices.unmatched & coalesce(lookup_losses.lookup_bits, 0) != 0 as is_stranded
        from {{ relation }} as slices
        left join lookup_losses on slices.source = lookup_losses.source
        where slices.role = 'sales'
        {{ 'union all' if not loop.last }}
    {%- endfor %}
),

-- Rows count whatever became of them, filtered or rejected, unless they are stranded by a lookup's missing file.
file_days as (
    select
        source,
        path,
        day,
        sum(if(not is_now and not is_stranded, row_count, 0)) as rows_before,
        sum(if(is_now and not is_stranded, row_count, 0)) as rows_now,
        sum(if(not is_now and outcome = 'kept', row_count, 0)) as kept_before,
        sum(if(is_now and outcome = 'kept', row_count, 0)) as kept_now,
        sum(if(not is_now and status in ('deleted', 'superseded'), row_count, 0)) as obsolete_before,
        sum(if(is_stranded, if(is_now, row_count, -row_count), 0)) as newly_stranded
    from sides
    group by source, path, day
),

guarded as (
    select distinct path from unvouched
    where role = 'sales'
),

files as (
    select
        file_days.path,
        count(guarded.path) > 0 as is_guarded,
        coalesce(bool_or(present_files.is_new), false) as is_new,
        is_guarded and count(present_files.path) = 0 as is_gone,
        sum(file_days.newly_stranded) > 0 as is_stranded,
        -- An expired file may hold the first hours of the first open day.
        coalesce(min(file_days.day) < {{ freeze_before }}, false) as has_frozen_days
    from file_days
    left join present_files on file_days.path = present_files.path and present_files.role = 'sales'
    left join guarded on file_days.path = guarded.path
    group by file_days.path
),

open_file_days as (
    select
        file_days.*,
        files.* exclude (path) -- noqa: RF02
    from file_days
    inner join files on file_days.path = files.path
    where file_days.day >= {{ first_open_day }} or file_days.day is null
),

days as (
    select
        source,
        day,
        sum(kept_before) as kept_rows,
        sum(rows_before - rows_now) as shortfall,
        sum(if(is_gone, rows_before, 0)) as rows_gone,
        greatest(0, least(sum(if(is_gone or is_stranded, kept_before, 0)), sum(kept_before - kept_now), shortfall)) as rows_lost,
        min(path) filter (where is_gone) as gone_path,
        bool_or(is_gone and has_frozen_days) as is_by_expiry
    from open_file_days
    group by source, day
),

-- A new file takes the place of gone ones if most of its rows are on their days.
successors as (
    select open_file_days.path from open_file_days
    inner join days on open_file_days.source = days.source and open_file_days.day is not distinct from days.day
    where open_file_days.is_new
    group by open_file_days.path
    having 2 * sum(least(open_file_days.rows_now, days.rows_gone)) >= sum(open_file_days.rows_now)
),

successor_days as (
    select
        open_file_days.source,
        open_file_days.day,
        sum(open_file_days.rows_now) as row_count
    from open_file_days
    semi join successors on open_file_days.path = successors.path
    group by open_file_days.source, open_file_days.day
),

-- What the successors add to other days was redated, and not lost.
balance as (
    select
        days.source,
        sum(days.rows_gone) as rows_gone,
        sum(days.rows_lost) - sum(greatest(0, least(-days.shortfall, coalesce(successor_days.row_count, 0)))) as rows_missing
    from days
    left join successor_days on days.source = successor_days.source and days.day is not distinct from successor_days.day
    group by days.source
),

-- A day that keeps half of its rows is judged by the files: are all their rows back, or all but a few?
removals as (
    select
        days.*,
        coalesce(days.gone_path, lookup_losses.path) as lost_path,
        days.rows_lost <= greatest(1, days.kept_rows / 2) as is_day_left,
        is_day_left and balance.rows_missing <= 0 as is_redated,
        is_day_left and days.rows_lost < 10
        and if(days.rows_gone > 0, balance.rows_missing <= balance.rows_gone / 10, lookup_losses.are_replaced is true)
            as is_slight,
        days.is_by_expiry or (days.rows_lost > days.kept_rows / 10 and not is_slight) as is_refused
    from days
    inner join balance on days.source = balance.source
    left join lookup_losses on days.source = lookup_losses.source
    where days.rows_lost > 0
),

-- Rows with no day may be frozen ones. A feed may drop the versions that no longer count.
rewritten_files as (
    select
        open_file_days.path,
        sum(open_file_days.rows_before - open_file_days.obsolete_before) filter (
            where open_file_days.day is not null or {{ first_open_day }} = date '0001-01-01'
        ) as rows_held,
        least(
            coalesce(rows_held, 0) - sum(open_file_days.rows_now),
            sum(greatest(0, least(open_file_days.rows_before - open_file_days.rows_now, days.shortfall)))
        ) as rows_cut
    from open_file_days
    inner join days on open_file_days.source = days.source and open_file_days.day is not distinct from days.day
    where open_file_days.is_guarded and open_file_days.is_new and not open_file_days.is_stranded
    group by open_file_days.path
)

select
    if(is_refused, 'error', 'warning') as severity,
    'Removed or emptied files cost ' || count(*) || ' reported day(s) ' || sum(rows_lost) || ' of their ' || sum(kept_rows)
    || ' rows, from ' || min(day) || ' to ' || max(day) || ' (such as ' || min(lost_path) || ').'
    || case
        when not is_refused then ''
        when bool_or(is_by_expiry)
            then
                ' An expired file also holds rows on or after sales_freeze_before. Bring it back, and let it expire once'
                || ' all its days are frozen.{{ to_accept }}'
        else
            ' If the lake is half mounted or being overwritten, build again later.{{ to_accept }}'
            || ' To keep them while files expire, set sales_freeze_before.'
    end as problem
from removals
where not is_redated
group by source, is_refused

union all

select
    'error',
    count(*) || ' rewritten file(s) lost ' || sum(rows_cut) || ' of their ' || sum(rows_held) || ' rows (such as ' || min(path)
    || '), and no other file has them. If a file was cut short, deliver it whole.{{ to_accept }}'
from rewritten_files
where rows_cut >= 10 and rows_cut > rows_held / 2
having count(*) > 0
