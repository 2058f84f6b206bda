"""Lookups whose rows hold only for a time: when each one does, and for which times a change gives another row."""

from sales_lake.sql import Session

SAME_KEY = "{0}.key_number = {1}.key_number and {0}.key_text is not distinct from {1}.key_text"


def settle_spans(session: Session, table: str, among: str) -> None:
    """A key's first row also covers earlier sales. An end that is the day before the next start includes its day."""
    session.run(f"""
        update {table} as stored set starts_at = spans.starts_at, ends_at = spans.ends_at
        from (
            select
                rowid as row_id,
                lead(valid_from, 1, timestamp 'infinity') over in_time as next_start,
                if(row_number() over in_time = 1, timestamp '-infinity', valid_from) as starts_at,
                case
                    when valid_to + interval 1 day = date_trunc('day', next_start) then next_start
                    else least(valid_to, next_start)
                end as ends_at
            from {table} where is_current and {among}
            window in_time as (partition by key_number, key_text order by valid_from)
        ) as spans
        where stored.rowid = spans.row_id
    """)


def changed_spans(old: str, new: str) -> str:
    """Both are tables of keys with `starts_at`, `ends_at` and a `digest`. It gives the times where they differ."""

    def row_then(side: str) -> str:
        is_then = f"spans.starts_at >= {side}.starts_at and spans.starts_at < {side}.ends_at"
        return f"{SAME_KEY.format('spans', side)} and {is_then}"

    return f"""
        with moments as (
            select distinct key_number, key_text, unnest([starts_at, ends_at]) as moment
            from (from {old} union all from {new})
        ),
        spans as (
            select
                key_number, key_text, moment as starts_at,
                lead(moment) over (partition by key_number, key_text order by moment) as ends_at
            from moments
        )
        select spans.key_number, spans.starts_at, spans.ends_at, old.digest is null as is_added
        from spans left join {old} as old on {row_then("old")} left join {new} as new on {row_then("new")}
        where old.digest is distinct from new.digest
    """
