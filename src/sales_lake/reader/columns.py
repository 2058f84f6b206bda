"""The columns of one batch of files, as expressions see them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

import duckdb

from sales_lake.errors import Refusal, first_line
from sales_lake.reader import ranks
from sales_lake.reader.batches import Batch, Column
from sales_lake.reader.expressions import Expression, Use
from sales_lake.reader.meanings import Meanings
from sales_lake.reader.text_rows import text_rows
from sales_lake.reader.times import INSTANT, Times, in_microseconds
from sales_lake.reader.values import (
    NULL,
    TEXTS,
    Constant,
    Numbers,
    Value,
    as_text,
    cast,
    constant,
    is_blank,
    without_float_noise,
)
from sales_lake.settings import Csv
from sales_lake.sql import Session, name, patterns, text, values

PLAIN_NAME = re.compile(r"(?!file(name|_index|_row_number)$|c\d+$)[a-z_][a-z0-9_]*")
FACTS = dict.fromkeys(("file_id", "version_id", "row_count", "size_bytes"), "BIGINT")
FACTS |= {"path": "VARCHAR", "partition_day": "DATE", "only_day": "DATE"}
TYPED_NULLS = (NULL, cast("null", "TIMESTAMP"), cast("null", "BIGINT"), cast("null", "VARCHAR"))
MOST_ATTEMPTS = 1024


@dataclass(frozen=True)
class Dialect:
    """How one source's values are understood."""

    schema: str  # Where the conversions are, with its dot.
    zone: str
    csv_setting: str = "sales_csv"
    csv: Csv = field(default_factory=Csv)
    optional: frozenset[str] = frozenset()
    # Where its unzoned times are, if that is not `zone`.
    local_zone: str | None = None
    meanings: Meanings = field(default_factory=Meanings)
    # A lone "-" is how accountants write 0, but no currency is worth that.
    is_dash_blank: bool = False


class Columns:
    def __init__(self, session: Session, batch: Batch, dialect: Dialect) -> None:
        self.session = session
        self.batch = batch
        self.dialect = dialect
        self.shape = batch.shape
        self.key_types = dict(self.shape.key_types)
        self.found = [column.name for column in self.shape.columns if column.name] + list(self.key_types)
        self.names = [each.lower() for each in self.found]
        # A column goes by its position where its name is awkward, or would hide `filename` or `file_row_number`.
        own = [column.name.lower() for column in self.shape.columns]
        self.aliases = [
            f'"{each}"'
            if PLAIN_NAME.fullmatch(each) and own.count(each) == 1 and not self.shape.layout
            else f'"c{number}"'
            for number, each in enumerate(own, 1)
        ]
        # A lone file's facts are constants, which spares a join and most of the grouping.
        self.lone = batch.files[0] if len(batch.files) == 1 else None
        self.blanks = dialect.meanings.not_available(dialect.csv) if self.shape.layout else ()
        titles = {f"stored.{alias}": title for alias, title in zip(self.aliases, own, strict=True)}
        number_cells = (cell for cell, title in titles.items() if dialect.meanings.is_number(title))
        number_blanks = (*self.blanks, "-") if dialect.is_dash_blank else self.blanks
        self.numbers = Numbers(dialect.schema, self.shape.notation, frozenset(number_cells), number_blanks)
        complaint = f"'Refusal: ' || {self.fact('path').sql} || ' ({dialect.csv_setting}) has the date \"'"
        self.times = Times(
            dialect.schema,
            dialect.zone,
            batch.days,
            dialect.csv.date_format or (),
            complaint if self.shape.layout else None,
            dialect.local_zone,
            self.blanks,
        )
        # By a cell's SQL: the column of `relation` that has it as an instant, so that it is parsed only once.
        self.instants = {
            cell: f"instant_{number}"
            for number, (cell, each) in enumerate(titles.items())
            if self.shape.layout and each in dialect.meanings.dates and not dialect.csv.date_format
        }

    def fact(self, fact: str) -> Value:
        if self.lone or not self.batch.files:
            return constant(getattr(self.lone, fact, None), FACTS[fact])
        return Value(f"files.{fact}", FACTS[fact])

    def key(self, key: str) -> Value:
        type = self.key_types[key]
        if type == NULL.type:
            return NULL
        if self.lone:
            return constant(self.lone.partition_keys[key], type)
        return Value(f"files.key_{list(self.key_types).index(key)}", type)

    def relation(self, is_numbered: bool = False) -> str:
        if not self.batch.files:
            return "(select null::bigint as file_row_number limit 0) as stored"
        dialect = self.dialect
        if layout := self.shape.layout:
            rows = text_rows(self.batch.files, layout, dialect.schema, dialect.meanings, dialect.csv, is_numbered)
            instants = "".join(f", {dialect.schema}usual_instant({cell}) as {it}" for cell, it in self.instants.items())
            stored = f"(select *{instants} from {rows} as stored) as stored"
            is_its_file = f"stored.file = files.{'version_id' if layout.is_tidied else 'location'}"
        else:
            files = patterns(file.location for file in self.batch.files)
            is_its_file = "stored.filename = files.location"
            # Statistics are blanked: some writers get them wrong, and the planner would drop checks on their word.
            names = dict.fromkeys(column.stored_name for column in self.shape.columns if column.stored_name)
            blanks = ", ".join(f"{text(name(each))}: map {{}}" for each in names)
            options = f"hive_partitioning = false, can_have_nan = true, column_statistics = map {{{blanks}}}"
            stored = f"read_parquet({files}, {options}) as stored ({', '.join(self.aliases)})"
        joins = [] if self.lone else [f"left join {self.facts()} on {is_its_file}"]
        return "\n".join([stored, *joins, *([self.without_deleted()] if self.shape.has_deletes else [])])

    def without_deleted(self) -> str:
        versions = ", ".join(str(file.version_id) for file in self.batch.files)
        return f"""anti join (from {self.dialect.schema}deleted_rows where version_id in ({versions})) as deleted
            on deleted.version_id = {self.fact("version_id").sql} and deleted.file_row = stored.file_row_number"""

    def facts(self) -> str:
        columns = FACTS | {"location": "VARCHAR", "partition_keys": "MAP(VARCHAR, VARCHAR)"}
        table = self.batch.table or (
            f"({values(columns, [[getattr(file, each) for each in columns] for file in self.batch.files])})"
        )
        keys = "".join(
            f", cast(partition_keys[{text(key)}] as {type}) as key_{number}"
            for number, (key, type) in enumerate(self.key_types.items())
            if type != NULL.type
        )
        locations = ", ".join([*FACTS, "location"])
        return f"(select {locations}{keys} from {table}) as files"

    def column(self, wanted: str) -> Value:
        """The file's column, or else the partition key, or else null."""
        for alias, column in zip(self.aliases, self.shape.columns, strict=True):
            if column.name.lower() == wanted:
                stored = f"stored.{alias}"
                return Value(stored, "VARCHAR") if self.shape.layout else self.times.placed(true_value(stored, column))
        if wanted in self.key_types:
            return self.key(wanted)
        return self.fact("path") if wanted == "filename" else NULL

    def has(self, wanted: str) -> bool:
        return wanted in self.names or wanted == "filename" or not self.batch.files

    def require(self, wanted: Mapping[str, str], may_lack: Iterable[str] = ()) -> None:
        """`wanted` gives the setting that uses each column."""
        path = self.batch.files[0].path if self.batch.files else ""
        found = ", ".join(self.found)
        own = [column.name.lower() for column in self.shape.columns]
        for twice in (each for each in wanted if own.count(each) > 1):
            raise Refusal(
                f"{path} has several columns named {twice} in different letter case: {found}. "
                "Rewrite it with one, or leave it out with sales_exclude."
            )
        if missing := [
            each for each in wanted if not self.has(each) and each not in {*self.dialect.optional, *may_lack}
        ]:
            no_date = ", and its folders give no date in the form date=YYYY-MM-DD or year=/month=/day="
            others = "".join(
                f", mend {each}" for each in sorted({wanted[each] for each in missing} - {"sales_columns"})
            )
            raise Refusal(
                f"{path} has no column {', '.join(missing)}{no_date if 'order_date' in missing else ''}. "
                f'It has: {found}. Map your columns with sales_columns ("null" if there is none){others}, '
                "or list one that only some files have in sales_optional_columns."
            )

    def raw(self, path: tuple[str, ...]) -> Value:
        value = self.column(path[0])
        if len(path) == 1 or value == NULL:
            return value
        if value.type.startswith("STRUCT") and value.type.endswith("[]"):
            raise Refusal(
                f"{path[0]} is a list of items, and unnest is not supported. Write the items as rows of their own, "
                f"or add them up, as in list_sum([item.{path[1]} for item in {path[0]}])."
            )
        fields = ".".join(map(name, path[1:]))
        return self.typed(f"({value.sql}).{fields}", ".".join(path))

    def use(self, use: Use, has_room: bool = False) -> Value:
        value = self.raw(use.path)
        match use.purpose:
            case "operand":
                return self.numbers.operand(value, has_room)
            case "term":
                return self.numbers.operand(value, has_room, ranks.days_of(value, self.times))
            case "compared":
                return ranks.compared(value, self.numbers, self.times)
            case "rank":
                return ranks.rank_of(value, self.numbers, self.times)
            case "null test" if self.shape.layout and value.type == "VARCHAR":
                return Value(f"case when not {is_blank(value, self.blanks)} then {value.sql} end", "VARCHAR")
            case "unreadable":
                return self.numbers.unreadable(value)
            case "time" if self.shape.layout and value.type in TEXTS:
                return Value(self.times.local(value), "TIMESTAMP")
            case "id" if self.shape.layout and value.type == "VARCHAR":
                # pandas writes 7.0 for 7 when a column has a gap.
                is_whole = rf"ends_with({value.sql}, '.0') and regexp_full_match({value.sql}, '-?\d+\.0')"
                return Value(f"case when {is_whole} then ({value.sql})[:-3] else {value.sql} end", "VARCHAR")
            case "bytes":
                return value
        return Value(as_text(value), "VARCHAR") if value.type == "BLOB" else value

    def evaluate(self, expression: Expression, setting: str, given: Mapping[Use, Value] | None = None) -> Value:
        """`given` has the values of the uses that are not this batch's own columns."""
        given = given or {}
        own = [use for use in expression.uses if use not in given]
        # A product's scale is the sum of its factors', and the digits before the point must fit beside it.
        factors = [self.raw(use.path) for use in own if use.purpose in ("operand", "term")]
        scale = sum(factor.digits[1] for factor in factors if factor.digits)
        used = [given.get(use) or self.use(use, scale <= 20 and not given) for use in expression.uses]
        # A date stays as it is, though DuckDB would take it for a midnight and move that.
        if expression.is_bare or (expression.only_changes_zone and used[0].type == "DATE"):
            return used[0]
        if expression.template in ("true", "false"):
            return constant(expression.template, "BOOLEAN")
        if expression.template == "null" or (used and not self.batch.files):
            return NULL
        used = [in_microseconds(value) if value.type.endswith("TZ_NS") else value for value in used]
        used = with_days_narrowed(expression.uses, used)
        placeholders = {"with_offset": f"{self.dialect.schema}with_offset", "offsets": self.times.offsets}
        placeholders |= self.settle_meetings(expression, used, given)
        refusals = []
        for attempt in with_typed_nulls(expression.uses, used):
            stand_ins = (value.sql if value == NULL else f"null::{value.type}" for value in attempt)
            try:
                type = self.typed(expression.filled(stand_ins, placeholders), setting).type
            except Refusal as refusal:
                refusals.append(refusal)
            else:
                sql = f"({expression.filled((value.sql for value in attempt), placeholders)})"
                return Value(sql if expression.uses else Constant(sql), type)
        raise refusals[0]

    def settle_meetings(self, expression: Expression, used: list[Value], given: Mapping[Use, Value]) -> dict[str, str]:
        """Converts those of `used` that meet each other, and returns the function that unpacks each choice."""
        functions = {}
        for number, meeting in enumerate(expression.meetings):
            rank_uses = [Use(expression.uses[each].path, "rank") for each in meeting.uses]
            their_ranks = [given.get(use) or self.use(use) for use in rank_uses]
            met = ranks.met(meeting, [used[each] for each in meeting.uses], their_ranks, self.times)
            for each, value in zip(meeting.uses, met, strict=True):
                used[each] = value
            is_packed = any('"spelt"' in value.type for value in met)
            functions[f"choice_{number}"] = f"{self.dialect.schema}spelling_of" if is_packed else ""
        return functions

    def time_of(self, expression: Expression, setting: str, given: Mapping[Use, Value] | None = None) -> Value:
        """A time of day that the expression puts together itself is in the source's zone, as a column's would be."""
        value = self.evaluate(expression, setting, given)
        return self.times.placed(value) if expression.builds_a_time else value

    def day_of(self, value: Value) -> str:
        """Null for a blank, and infinity for what is no time."""
        day = self.times.day(value).sql
        if instant := self.instants.get(value.sql):
            return f"coalesce({self.times.day(Value(f'stored.{instant}', INSTANT)).sql}, {day})"
        return day

    def typed(self, sql: str, title: str) -> Value:
        """Asks DuckDB for the type, without opening a file."""
        typed = zip(self.aliases, self.shape.columns, strict=True)
        stored = (
            ", ".join(f"null::{column.type} as {alias}" for alias, column in typed if f"stored.{alias}" in sql) or "1"
        )
        try:
            return Value(sql, self.session.types(f"select {sql} as value from (select {stored}) as stored")["value"])
        except (duckdb.BinderException, duckdb.CatalogException, duckdb.InvalidInputException) as error:
            path = self.batch.files[0].path if self.batch.files else "the lake"
            raise Refusal(f"{title} does not fit the column types of {path}: {first_line(error)}") from None

    def all_columns(self, with_file_id: bool) -> str:
        """The files' own columns and their partition keys, under their own names."""
        names = {each.lower(): each for each in reversed(self.found) if each.lower() != "file_id" or not with_file_id}
        items = [f"{self.use(Use((key,), 'plain')).sql} as {name(each)}" for key, each in reversed(names.items())]
        items += [f"null as {name(each)}" for each in sorted(self.dialect.optional - names.keys() - {"file_id"})]
        file_id = [f"{self.fact('file_id').sql} as file_id"] if with_file_id or not items else []
        return f"select {', '.join(file_id + items)} from {self.relation()}"


def with_days_narrowed(uses: Sequence[Use], used: list[Value]) -> list[Value]:
    """Whole numbers in a sum are widened so that it cannot overflow, but a date takes only 32 bits of days."""
    terms = [value for use, value in zip(uses, used, strict=True) if use.purpose == "term"]
    if all(term.type != "DATE" for term in terms):
        return used
    return [cast(value.sql, "INTEGER") if value in terms and value.type == "BIGINT" else value for value in used]


def with_typed_nulls(uses: Sequence[Use], used: list[Value]) -> Iterator[list[Value]]:
    """The values as they are, and then with types for the columns that are absent: `year(null)` needs one."""
    absent = sorted({use.path for use, value in zip(uses, used, strict=True) if value == NULL})
    for nulls in islice(product(TYPED_NULLS, repeat=len(absent)), MOST_ATTEMPTS):
        chosen = dict(zip(absent, nulls, strict=True))
        yield [chosen[use.path] if value == NULL else value for use, value in zip(uses, used, strict=True)]


def true_value(sql: str, column: Column) -> Value:
    """Undoes what storage did to a value."""
    if column.is_local:
        return Value(f"make_timestamp(epoch_us({sql}))", "TIMESTAMP")
    for path in column.instants:
        sql = as_instant(sql, path)
    return without_float_noise(Value(sql, INSTANT if () in column.instants else column.type))


def as_instant(sql: str, path: tuple[str, ...]) -> str:
    if not path:
        return f"make_timestamptz(epoch_us({sql}))"
    field = name(path[0])
    instant = as_instant(f"({sql}).{field}", path[1:])
    return f"struct_update({sql}, {field} := {instant})"
