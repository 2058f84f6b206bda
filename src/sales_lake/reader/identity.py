"""What makes two rows the same row, delivered twice."""

from sales_lake.fields import Field
from sales_lake.reader.expressions import Use
from sales_lake.reader.rows import Reader
from sales_lake.reader.values import as_id, as_key, as_text, cast


def identity_of(reader: Reader) -> str:
    """A hash of a row's mapped values, whatever their types in its file. What a lookup holds is no part of it."""
    mapping = reader.mapping
    parts = [part for field in mapping.fields.all for part in parts_of(reader, field)]
    for expressions in mapping.matches.values():
        parts += own_columns(reader, [use for expression in expressions for use in expression.uses])
    return f"hash(hash({', '.join(parts)}))"


def parts_of(reader: Reader, field: Field) -> list[str]:
    mapping = reader.mapping
    columns = reader.columns
    if mapping.lookups_in(mapping.expressions[field.name]):
        return own_columns(reader, mapping.own_uses(field.name))
    value = reader.values[field.name]
    match field.kind:
        case "time":
            return [f"coalesce({columns.times.local(value)}, {columns.fact('partition_day').sql})"]
        case "id":
            return [as_id(reader.parts[field.name]).number]
        case "number":
            return [columns.numbers.exact(value).sql]
        case "condition":
            return [cast(value.sql, "BOOLEAN").sql]
        case "currency" if not field.expressions and mapping.matches:
            return []  # It may have been found in a lookup.
    return [as_text(value)]


def own_columns(reader: Reader, uses: list[Use]) -> list[str]:
    own = (use for use in uses if not reader.mapping.lookup_of(use))
    return [as_key([reader.columns.use(use)]).number for use in own]
