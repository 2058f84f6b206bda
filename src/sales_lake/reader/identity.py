"""What makes two rows the same row, delivered twice."""

from sales_lake.reader.expressions import Use
from sales_lake.reader.rows import Reader
from sales_lake.reader.values import as_id, as_text
from sales_lake.sql import text


def identified_rows(reader: Reader) -> str | None:
    """Each row's order id, and a hash of its columns. Load times and names that start with _ do not count."""
    columns, mapping = reader.columns, reader.mapping
    if mapping.lookups_in(mapping.expressions["order_id"]):
        return None
    used, stored = mapping.own_columns(), {column.name.lower() for column in columns.shape.columns}
    parts = [] if mapping.lookups_in(mapping.expressions["order_date"]) else [f"cast({reader.day()} as varchar)"]
    for name in sorted({*used, *(name for name in stored if name and not name.startswith("_"))}):
        value = columns.use(Use((name,), "plain"))
        spelt, schema = as_text(value), columns.dialect.schema
        if value.type.startswith(("DATE", "TIME")):
            is_day = not value.type.startswith("TIME") or value.type.startswith("TIMESTAMP")
            spelt = (
                f"cast({columns.times.local(value) if is_day else value.sql} as varchar)" if name in used else "null"
            )
        elif value.type == "VARCHAR" and name not in used:
            as_time = ", ".join(f"{schema}{macro}({spelt})" for macro in ("local_time", "instant", "worded_time"))
            spelt = f"case when not (contains({spelt}, ':') and coalesce({as_time}) is not null) then {spelt} end"
        parts.append(f"{text(f'{name}=')} || {spelt}")
    items = {fact: columns.fact(fact).sql for fact in ("version_id", "row_count", "size_bytes")}
    items |= {"file_row": "stored.file_row_number", "id": as_id(reader.parts["order_id"]).number}
    return reader.select(items | {"identity": f"hash(concat_ws(chr(31), {', '.join(parts)}))"}, (), is_numbered=True)
