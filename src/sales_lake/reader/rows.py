"""The reader: a batch of sales files as typed rows, one column for each field."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple, Self

from sales_lake.fields import Field
from sales_lake.reader.batches import Batch
from sales_lake.reader.columns import Columns, Dialect
from sales_lake.reader.currencies import agreed_currency, currency_columns
from sales_lake.reader.expressions import Expression, Use
from sales_lake.reader.mapping import ANY_CURRENCY, Mapping
from sales_lake.reader.matches import Misses
from sales_lake.reader.times import INSTANT, plausible
from sales_lake.reader.values import NO_TEXT, NULL, Constant, Id, Value, as_id, as_key, as_text, cast, constant
from sales_lake.sql import Session, name, text

FALSE = constant(False, "BOOLEAN").sql
WAITS_FOR = ("order_date", "amount", "currency", "is_included")


class JoinedLookup(NamedTuple):
    table: str
    types: dict[str, str]  # Of its stored columns.


def stored_use(lookup: str, column: str, types: dict[str, str]) -> Value:
    """A column that no file of the lookup has is null, and fits any expression."""
    return NULL if types[column] == NULL.type else Value(f"lookup_{lookup}.{column}", types[column])


def mixed_fields(readers: list[Reader]) -> set[str]:
    """The fields whose type differs among batches that are read as one."""
    types = defaultdict(set)
    for reader in readers:
        for field, value in reader.values.items():
            types[field].add(value.type)
    return {field for field, found in types.items() if len(found) > 1}


class Reader:
    def __init__(
        self, session: Session, batch: Batch, mapping: Mapping, dialect: Dialect, lookups: dict[str, JoinedLookup]
    ) -> None:
        self.mapping = mapping
        self.lookups = lookups
        self.batch = batch
        self.columns = columns = Columns(session, batch, dialect)
        settings = mapping.settings
        may_lack = ["order_date"] if batch.shape.has_partition_day else []
        # The id is needed to count lines, and to tell whether rows are lines.
        needs_id = mapping.fields.is_line or mapping.fields.needs_sample
        is_id_named = "order_id" in settings.columns or mapping.own_columns().get("order_id") == "sales_unique_key"
        if not needs_id and not is_id_named:
            may_lack.append("order_id")
        columns.require(mapping.own_columns(), may_lack)
        self.looked_up = {
            Use((lookup, *use.path), use.purpose): stored_use(lookup, f"use_{number}", joined.types)
            for lookup, joined in lookups.items()
            for number, use in enumerate(mapping.uses_of(lookup))
        }

    @cached_property
    def parts(self) -> dict[str, list[Value]]:
        """The values of each field's expressions."""
        expressions = self.mapping.expressions
        fields = self.mapping.fields.all
        parts = {
            field.name: self.evaluate(expressions[field.name], field.setting)
            for field in fields
            if field.kind != "time"
        }
        parts["order_date"] = [self.columns.time_of(expressions["order_date"][0], "sales_columns", self.looked_up)]
        return parts | {"currency": parts["currency"] or [self.found_currency(parts["is_included"][0])]}

    @cached_property
    def values(self) -> dict[str, Value]:
        return {field: parts[0] for field, parts in self.parts.items()}

    def match(self, lookup: str) -> Id:
        return as_key(self.evaluate(self.mapping.matches[lookup], "sales_lookups"))

    def evaluate(self, expressions: list[Expression], setting: str) -> list[Value]:
        return [self.columns.evaluate(expression, setting, self.looked_up) for expression in expressions]

    def found_currency(self, is_included: Value) -> Value:
        if not self.mapping.finds_currency:
            return NULL
        found = currency_columns(self.columns)
        for lookup in self.lookups:
            found[f"the lookup {lookup}"] = self.looked_up[Use((lookup, *ANY_CURRENCY.path), "plain")]
        return agreed_currency(found, self.columns.fact("path"), is_included.sql)

    def select(
        self,
        items: dict[str, str],
        lookups: Iterable[str] | None = None,
        is_numbered: bool = False,
        key_ranges: dict[str, tuple[int, int]] | None = None,
    ) -> str:
        """`key_ranges` narrows large lookups to the keys that the batch can match."""
        joins = [
            self.join(lookup, (key_ranges or {}).get(lookup))
            for lookup in (self.lookups if lookups is None else lookups)
        ]
        if lookups is None and self.mapping.settings.has_overlaps:
            joins.append(self.join_overlapped())
        listed = ",\n    ".join(f"{sql} as {column}" for column, sql in items.items())
        rows = "\n".join([f"select\n    {listed}", f"from {self.columns.relation(is_numbered)}", *joins])
        # In a query of its own, since DuckDB would compute the day once for each mention.
        return f"select * replace ({plausible('day')} as day) from ({rows})" if "day" in items else rows

    def join(self, lookup: str, key_range: tuple[int, int] | None) -> str:
        key = self.match(lookup)
        alias = f"lookup_{lookup}"
        filters = ["is_current"]
        conditions = [f"{alias}.key_number = {key.number}"]
        if key.text is NO_TEXT:
            filters.append("key_text is null")
        else:
            conditions.append(f"{alias}.key_text is not distinct from {key.text}")
        if key_range:
            filters.append("key_number between {} and {}".format(*key_range))
        if self.mapping.is_dated(lookup):
            conditions += [f"{alias}.starts_at <= {self.sale_time}", f"{alias}.ends_at > {self.sale_time}"]
        rows = f"from {self.lookups[lookup].table} where {' and '.join(filters)}"
        return f"left join ({rows}) as {alias} on {' and '.join(conditions)}"

    def join_overlapped(self) -> str:
        key = as_id(self.parts["key_id"])
        return f"""left join {self.columns.dialect.schema}overlapped as overlapped
            on overlapped.version_id = {self.columns.fact("version_id").sql}
            and overlapped.key_number = {key.number} and overlapped.key_text is not distinct from {key.text}"""

    def match_numbers(self, lookup: str) -> str:
        """Each row's key for a lookup, and its time if the lookup is dated. It reads nothing else."""
        needed = self.mapping.with_earlier({lookup}) - {lookup}
        items = {"version_id": self.columns.fact("version_id").sql, "key_number": self.match(lookup).number}
        if self.mapping.is_dated(lookup):
            items["sale_time"] = self.sale_time
        return self.select(items, [name for name in self.lookups if name in needed])

    @cached_property
    def sale_time(self) -> str:
        """A row with no time at all takes a key's first row, so that it is judged by its date and not its key."""
        time = self.columns.time_of(self.mapping.sale_time, "sales_columns", self.looked_up)
        folders = self.columns.fact("partition_day").sql
        return f"coalesce({self.columns.times.local(time)}, cast({folders} as timestamp), timestamp '-infinity')"

    def day(self) -> str:
        """`select` blanks a day that is not plausible. A footer gives only plausible ones."""
        if self.batch.is_one_day_each:
            return self.columns.fact("only_day").sql
        return f"coalesce({self.columns.day_of(self.values['order_date'])}, {self.columns.fact('partition_day').sql})"

    def items(self, mixed: Collection[str] = ()) -> dict[str, str]:
        """`mixed` names the fields whose type differs among the batches that are read as one."""
        items = {fact: self.columns.fact(fact).sql for fact in ("file_id", "version_id", "path")}
        items |= {"file_row": "stored.file_row_number", "day": self.day()}
        items["has_blocks"] = constant(self.batch.has_blocks, "BOOLEAN").sql
        items["source"] = constant(self.mapping.settings.name, "VARCHAR").sql
        numbers = self.numbers(bool({"amount", "discount"} & set(mixed)))
        for field in self.mapping.fields.all:
            items |= self.converted(field, numbers, field.name in mixed)

        if self.mapping.settings.has_overlaps:
            items["is_included"] = f"({items['is_included']} and overlapped.version_id is null)"

        items |= self.lookup_items()
        items["unreadable_number"] = self.unreadable_number(numbers)
        items["is_discount_unreadable"] = self.is_discount_unreadable(numbers["discount"])
        items["lacks_filter_column"] = self.lacks_filter_column()
        return items

    def unreadable_number(self, numbers: dict[str, Value]) -> str:
        """The first text that was meant for a number, and made its field null."""
        texts = [
            f"case when {numbers[field.name].sql} is null then {found.sql} end"
            for field in self.mapping.fields.all
            for found in self.unreadable(field)
        ]
        return f"coalesce({', '.join(texts)})" if texts else NO_TEXT

    def is_discount_unreadable(self, number: Value) -> str:
        given = self.values["discount"]
        if number == given:
            return FALSE
        return f"{number.sql} is null and not {self.columns.numbers.is_blank(given)}"

    def lacks_filter_column(self) -> str:
        uses = self.mapping.expressions["is_included"][0].uses
        own_columns = (use.path[0] for use in uses if not self.mapping.lookup_of(use))
        if all(map(self.columns.has, own_columns)):
            return FALSE
        return f"{self.values['is_included'].sql} is null"

    def evaluated(self) -> Self:
        """It refuses now what does not fit the batch."""
        _ = self.own_items
        return self

    @cached_property
    def own_items(self) -> dict[str, str]:
        return self.items()

    @cached_property
    def constants(self) -> dict[str, str]:
        """The items that are the same for every row, such as a lone file's id."""
        return {item: sql for item, sql in self.own_items.items() if isinstance(sql, Constant)}

    def numbers(self, are_mixed: bool) -> dict[str, Value]:
        """Decimals stay narrow wherever the amount times the discount cannot overflow."""
        convert = self.columns.numbers
        is_rate = not self.mapping.fields.has_discount_amount
        most = 0 if are_mixed else 17
        numbers = {
            field.name: convert.narrow(self.values[field.name], most)
            for field in self.mapping.fields.all
            if field.kind == "number"
        }
        if is_rate:
            numbers["discount"] = convert.narrow(self.values["discount"], min(most, 7), 7)
            spare = 18 - (numbers["discount"].digits or (7, 0))[0]
            numbers["amount"] = convert.narrow(self.values["amount"], min(most, spare))
        return numbers

    def converted(self, field: Field, numbers: dict[str, Value], is_mixed: bool) -> dict[str, str]:
        name = field.name
        value = self.values[field.name]
        match field.kind:
            case "time":
                instant = f"timezone({text(self.columns.dialect.zone)}, {self.columns.times.local(value)})"
                return {name: instant if is_mixed and value.type != INSTANT else value.sql}
            case "id":
                stem = name.removesuffix("_id")
                id = as_id(self.parts[name])
                return {
                    name: as_text(value) if is_mixed else value.sql,
                    f"{stem}_number": id.number,
                    f"{stem}_text": id.text,
                }
            case "number":
                return {name: numbers[name].sql}
            case "version":
                return {name: self.columns.times.version(value)}
            case "condition":
                return {name: cast(value.sql, "BOOLEAN").sql}
        return {name: as_text(value)}

    def unreadable(self, field: Field) -> list[Value]:
        found = [self.looked_up.get(use) or self.columns.use(use) for use in self.mapping.numbers_in(field)]
        if field.kind == "number" and not self.mapping.expressions[field.name][0].is_bare:
            found.append(self.columns.numbers.unreadable(self.values[field.name]))
        return [value for value in found if value.type == "VARCHAR"]

    def lookup_items(self) -> dict[str, str]:
        if not self.lookups:
            return {"unmatched": constant(0, "SMALLINT").sql, "is_waiting": FALSE}
        mapping = self.mapping
        items = {}
        waits = ["false"]
        keys = {lookup: self.match(lookup) for lookup in self.lookups}
        misses = Misses(mapping, {lookup: number for lookup, (number, _) in keys.items()})
        for lookup, (number, spelt) in keys.items():
            key = f"coalesce(replace({spelt}, chr(31), ', '), cast({number} as varchar))"
            items[f"unmatched_in_{lookup}"] = f"case when {misses.is_unmatched[lookup]} then {key} end"
        for field in WAITS_FOR:
            needed = mapping.lookups_in(mapping.expressions[field])
            if field == "currency" and mapping.settings.rates:
                needed |= {lookup for lookup in self.lookups if f"lookup_{lookup}." in self.values[field].sql}
            waits += [
                f"({misses.is_awaited[lookup]} and {self.values[field].sql} is null)" for lookup in sorted(needed)
            ]
        return items | {"unmatched": misses.bits, "is_waiting": f"({' or '.join(waits)})"}

    def evidence(self) -> dict[str, str]:
        """What shows a person why a row was rejected."""
        stored = zip(self.columns.aliases, self.batch.shape.columns, strict=True)
        pairs = (f"{text(column.name)}, stored.{alias}" for alias, column in stored if column.name)
        items = {"source_row": f"json_object({', '.join(pairs)})"}
        items["given_discount"] = self.columns.numbers.exact(self.values["discount"]).sql
        for field in ("order_date", "amount", "discount"):
            value = self.values[field]
            items[f"shown_{field}"] = (
                f"coalesce('\"' || {as_text(value)} || '\"', 'null') || {text(f' ({value.type})')}"
            )
        return items

    def partition_items(self) -> dict[str, str]:
        return {name(f"partition_{key}"): self.columns.column(key).sql for key in self.columns.key_types}
