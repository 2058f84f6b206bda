"""What differs between two states of any mart."""

import duckdb
import pyarrow as pa

from sales_lake.publish.iceberg.months import quoted


def changes_between(old: pa.Table, new: pa.Table) -> duckdb.DuckDBPyConnection:
    """A connection with the view `changes`. Only the columns that both states have are compared."""
    connection = duckdb.connect()
    connection.register("old_rows", old)
    connection.register("new_rows", new)
    shared = [name for name in new.column_names if name in old.column_names]
    keys = [name for name in keys_of(new) if name in keys_of(old)]
    # Where a dimension came or went, rows are added up to the coarser grain, which ratios and flags do not allow.
    is_same_grain = set(keys_of(old)) == set(keys_of(new))
    figures = [
        field
        for field in new.schema
        if field.name in shared and field.name not in keys_of(old) + keys_of(new)
        if is_same_grain or pa.types.is_decimal(field.type) or pa.types.is_integer(field.type)
    ]
    if figures and is_keyed(connection, old) and is_keyed(connection, new):
        sql = side_by_side(keys, figures)
    else:
        sql = whole_rows(shared)
    return connection.execute(f"create view changes as {sql}")


def keys_of(rows: pa.Table) -> list[str]:
    tests = (pa.types.is_decimal, pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
    return [field.name for field in rows.schema if not any(is_figure(field.type) for is_figure in tests)]


def is_keyed(connection: duckdb.DuckDBPyConnection, rows: pa.Table) -> bool:
    keys = ", ".join(["1", *map(quoted, keys_of(rows))])
    distinct = connection.from_arrow(rows).project(keys).distinct()
    return bool(distinct.count("*").fetchall() == [(len(rows),)])


def side_by_side(keys: list[str], figures: list[pa.Field]) -> str:
    columns = list(map(quoted, keys))
    tests = ["count(distinct _side) = 1"]
    for field in figures:
        total = f"{'max' if pa.types.is_boolean(field.type) else 'sum'}({quoted(field.name)})"
        old, new = (f"{total} filter (_side = '{side}')" for side in ("old", "new"))
        columns.append(f"{old} as {quoted('old_' + field.name)}")
        columns.append(f"{new} as {quoted('new_' + field.name)}")
        tests.append(f"{old} is distinct from {new}")
    return f"""
        select {", ".join(columns)}
        from (select *, 'old' as _side from old_rows union all by name select *, 'new' as _side from new_rows)
        group by all
        having {" or ".join(tests)}
        order by all
    """


def whole_rows(columns: list[str]) -> str:
    """For a mart whose dates and texts do not tell its rows apart."""
    listed = ", ".join(map(quoted, columns))
    old = f"select {listed} from old_rows"
    new = f"select {listed} from new_rows"
    return f"""
        select *, 'old' as only_in from ({old} except all {new})
        union all
        select *, 'new' from ({new} except all {old})
        order by all
    """
