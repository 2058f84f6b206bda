"""A mart as the months that Iceberg stores it in."""

from datetime import date

import duckdb
import pyarrow as pa
from pyiceberg.manifest import DataFile
from pyiceberg.transforms import MonthTransform
from pyiceberg.types import DateType

from sales_lake.publish.exports import Mart

ROWS_PER_FILE = 500_000
UNDATED = "null"


class Months:
    """A row's month is that of the mart's first DATE column. Rows with none are together in `UNDATED`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, mart: Mart) -> None:
        self.connection = connection
        self.relation = mart.relation
        schema = connection.sql(f"from {mart.relation} limit 0").to_arrow_table().schema
        self.schema = pa.schema(in_utc(field) for field in schema)
        self.period: str | None = next((field.name for field in schema if pa.types.is_date(field.type)), None)
        self.day = quoted(self.period) if self.period else "null::date"

    def digests(self) -> dict[str, str]:
        """Published tables hold these, so another formula would rewrite every month."""
        sql = f"""
            select
                coalesce(strftime({self.day}, '%Y-%m'), '{UNDATED}'),
                md5(concat(sum(hash(hash(_mart))), typeof(any_value(_mart))))[:16]
            from {self.relation} as _mart group by 1
        """
        return dict(self.connection.sql(sql).fetchall())

    def rows(self, month: str) -> pa.RecordBatchReader:
        first = first_day(month)
        test = f"between date '{first}' and last_day(date '{first}')" if first else "is null"
        return self.connection.sql(f"from {self.relation} where {self.day} {test}").to_arrow_reader(ROWS_PER_FILE)


def first_day(month: str) -> date | None:
    return None if month == UNDATED else date.fromisoformat(f"{month}-01")


def month_number(month: str) -> int | None:
    """Iceberg counts months from January 1970."""
    first = first_day(month)
    return (first.year - 1970) * 12 + first.month - 1 if first else None


def month_of(file: DataFile) -> str:
    return MonthTransform().to_human_string(DateType(), file.partition[0]) if len(file.partition) else UNDATED


def in_utc(field: pa.Field) -> pa.Field:
    is_instant = pa.types.is_timestamp(field.type) and field.type.tz
    return field.with_type(pa.timestamp("us", "UTC")) if is_instant else field


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
