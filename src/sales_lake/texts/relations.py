"""SQL for the rows of text tables: the cells c1, c2 and so on, with `file` and `file_row_number`.

A cell is trimmed, and null if it is blank.
"""

from collections.abc import Collection, Iterable

from sales_lake.settings import Csv
from sales_lake.sql import patterns, text
from sales_lake.texts.layouts import Layout


def cell_names(layout: Layout) -> list[str]:
    return [f"c{number}" for number in range(1, len(layout.columns) + 1)]


def strict_rows(
    locations: Iterable[str], layout: Layout, csv: Csv, nulls: Collection[str], is_numbered: bool, is_odd: str = ""
) -> str:
    """By DuckDB's strict reader. `file` is the location. It fails at a row whose untrimmed cells meet `is_odd`."""
    names = cell_names(layout)
    types = [f"{name}: 'varchar'" for name in names]
    spares = [f"spare{number}" for number in range(layout.trailing)]
    types += [f"{name}: 'enum('''', '' '')'" for name in spares]
    # DuckDB passes a row with a field too many if that field is null, so nothing is until the rows are known to fit.
    null_texts = ", ".join(map(text, nulls if layout.has_null_words else ())) or "chr(1)"
    cells = ", ".join(f"{trimmed(name, nulls)} as {name}" for name in names)
    # A column is checked only if it is read.
    checks = [f"coalesce({', '.join(spares)}) is not null"] * bool(spares)
    checks += [f"case when {is_odd} then error('The file is not as presumed.') else true end"] * bool(is_odd)
    number = "row_number() over (partition by filename order by ordinality) - 1" if is_numbered else "null::bigint"
    return f"""(
        select {cells}, filename as file, {number} as file_row_number
        from read_csv(
            {patterns(locations)}, columns = {{{", ".join(types)}}}, auto_detect = false, header = false,
            skip = {int(layout.skip)}, delim = {text(layout.delimiter)}, quote = {text(csv.quote_mark)},
            escape = {text(csv.escape_mark)}, nullstr = [{null_texts}], allow_quoted_nulls = false,
            hive_partitioning = false, strict_mode = true
        ){" with ordinality" if is_numbered else ""}
        where {" and ".join(checks) or "true"}
    )"""


def trimmed(cell: str, nulls: Collection[str]) -> str:
    """Trimming is slow, and few cells need it."""
    is_trim = f"{cell} >= '!' and not suffix({cell}, ' ') and strlen({cell}) = length({cell})"
    blanks = ", ".join(map(text, ["", *nulls]))
    return f"case when {is_trim} then {cell} when trim({cell}) not in ({blanks}) then trim({cell}) end"


def tidied_rows(table: str, versions: Iterable[int], layout: Layout) -> str:
    """From a table that has the `cells` of each row. `file` is the version's id."""
    cells = ", ".join(f"cells[{number}] as {name}" for number, name in enumerate(cell_names(layout), 1))
    return f"""(
        select {cells}, version_id as file, file_row as file_row_number
        from {table} where version_id in ({", ".join(map(str, versions))})
    )"""
