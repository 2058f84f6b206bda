"""The one list of fields. The reader, the summaries, the merges, restatements and `verify` all loop over it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sales_lake.settings import MARGIN_COLUMNS, Settings, SourceSettings

Kind = Literal["time", "id", "dimension", "currency", "number", "version", "condition"]


@dataclass(frozen=True)
class Field:
    """A value that the reader computes for each row. An id of several parts has several expressions."""

    name: str
    kind: Kind
    expressions: tuple[str, ...]
    setting: str = "sales_columns"


@dataclass(frozen=True)
class Sum:
    """A column of `int_batch_rows` that is added up, and the exchange rate, if any, that converts it."""

    column: str
    rate: Literal["rate", "cost_rate"] | None = None
    is_mapped: bool = True
    shown_as: str = ""


class LookupBit(NamedTuple):
    """What stands for a lookup in the column `unmatched` of a source's rows."""

    source: str
    lookup: str
    bit: int


class Fields:
    def __init__(self, settings: Settings) -> None:
        columns = settings.columns
        self.is_line = settings.row_is == "line"
        self.has_customers = settings.maps("customer_id")
        self.has_discount_amount = settings.has_discount_amount
        self.needs_rows = self.is_line or self.has_customers or settings.is_change_feed
        # The id that may be kept in blocks. A feed's losers could not be taken out of its orders or customers.
        self.blocks_of: str | None = None
        if self.is_line and not settings.is_change_feed:
            self.blocks_of = "order_id"
        elif settings.is_change_feed and not self.is_line and not self.has_customers:
            self.blocks_of = "key_id"
        self.needs_sample = not settings.row_is and not settings.is_change_feed

        def mapped(name: str, kind: Kind, default: str | None = None) -> Field:
            return Field(name, kind, (columns.get(name, default or name),))

        usual_discount = "null" if settings.row_is == "return" else "discount_rate"
        discount = columns.get("discount_amount", columns.get("discount_rate", usual_discount))
        version = str(settings.version) if settings.is_change_feed else "null"
        self.all = [
            mapped("order_date", "time"),
            mapped("order_id", "id"),
            mapped("customer_id", "id", "null"),
            mapped("category", "dimension"),
            mapped("country", "dimension"),
            mapped("amount", "number"),
            Field("discount", "number", (discount,)),
            mapped("quantity", "number", "null"),
            mapped("cost", "number", "null"),
            # With no expression, the reader looks for a column that is named like a currency.
            Field("currency", "currency", (columns["currency"],) if "currency" in columns else ()),
            mapped("cost_currency", "currency", "null"),
            Field("key_id", "id", settings.unique_key or ("null",), "sales_unique_key"),
            Field("version", "version", (version,), "sales_version"),
            Field("is_deleted", "condition", (settings.is_deleted or "false",), "sales_is_deleted"),
            Field("is_included", "condition", (settings.filter or "true",), "sales_filter"),
        ]
        # Prefixed, so that no name a user picks can collide with one of ours.
        self.dimensions = {f"dimension_{name}": name for name in settings.dimensions}
        self.all += [
            Field(column, "dimension", (settings.dimensions[name],), "sales_dimensions")
            for column, name in self.dimensions.items()
        ]
        self.measures = [
            Sum(f"measure_{name}", "rate" if measure.is_money else None, shown_as=name)
            for name, measure in settings.measures.items()
        ]
        self.all += [
            Field(each.column, "number", (settings.measures[each.shown_as].sql,), "sales_measures")
            for each in self.measures
        ]
        self.sums = [
            Sum("gross_amount", "rate"),
            Sum("discount_amount", "rate"),
            Sum("discount_rate"),
            Sum("signed_units", is_mapped=settings.maps("quantity")),
            Sum("signed_cost", "cost_rate", settings.maps("cost")),
            Sum("rows_without_cost", is_mapped=settings.maps("cost")),
            *self.measures,
        ]
        self.mapped_sums = [each for each in self.sums if each.is_mapped]
        # What it gives the summaries beyond a day, a category and a country.
        self.columns = [*(each.column for each in self.mapped_sums), *self.dimensions]
        # Even a constant costs time to group by, so those that nothing sets are left out.
        self.cell = ["day", "category", "country", "status_code", *self.dimensions, "currency"]
        self.cell += ["cost_currency"] * settings.maps("cost_currency") + ["unmatched"] * bool(settings.lookups)
        # In the breakdowns, a dimension keeps its name where a metric has the same.
        self.breakdown_margins = [name for name in MARGIN_COLUMNS if name not in settings.dimensions]


class MartFields(Fields):
    """The fields of all sources together, as the models after the scan see them."""

    def __init__(self, settings: Settings, sources: list[SourceSettings]) -> None:
        super().__init__(settings)
        self.has_sources = bool(settings.sources)
        self.by_source = {source.name: Fields(source) for source in sources}
        self.separates_customers = settings.shared_customers is False and self.has_sources
        # The column of the cells that each further level groups by.
        self.levels = {level: f"dimension_{level}" for level in settings.levels if level in settings.dimensions}
        if self.has_sources:
            self.levels["source"] = "source"
        # The column of the cells that names a product.
        self.product = settings.product and f"dimension_{settings.product}"
        if settings.product == "category":
            self.product = "category_key"
        feeds = [self.by_source[source.name] for source in sources if source.is_change_feed]
        self.feed_sums = [each for each in self.mapped_sums if any(each.column in feed.columns for feed in feeds)]
        self.lookups = [
            LookupBit(source.name, lookup, 2**position)
            for source in sources
            for position, lookup in enumerate(source.lookups)
        ]

    def sources_with(self, column: str) -> list[str]:
        return [name for name, fields in self.by_source.items() if column in fields.columns]
