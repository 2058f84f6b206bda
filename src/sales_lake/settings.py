"""Every setting, with its default and its rules. Each description completes "sales_x must be ..."."""

import re
import zoneinfo
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from sales_lake.errors import Refusal
from sales_lake.redaction import holds_credentials

COLUMN_ROLES = (
    *("order_id", "order_date", "category", "country", "amount", "discount_rate", "discount_amount"),
    *("quantity", "cost", "customer_id", "currency", "cost_currency"),
)
MART_COLUMNS = (
    *("day", "category", "country", "total_lines", "gross_revenue", "discount_amount", "returned_amount"),
    *("net_revenue", "discount_rate_sum", "avg_discount"),
)
MARGIN_COLUMNS = ("units", "cost", "gross_margin")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The settings that shape the figures of a day.
SHAPING = (
    *("columns", "dimensions", "measures", "lookups", "optional_columns", "unique_key", "version", "is_deleted"),
    *("filter", "row_is", "amount_is", "currency", "rates", "csv", "exclude", "timezone", "freeze_before"),
    *("sources", "shared_customers", "sheet"),
)
# What an entry of sales_sources takes.
SOURCE_KEYS = (
    *("source", "ci_source", "exclude", "csv", "columns", "dimensions", "measures", "optional_columns", "filter"),
    *("row_is", "amount_is", "timezone", "unique_key", "version", "is_deleted", "lookups", "sheet"),
)
# The name of the source that sales_source gives.
ONLY_SOURCE = "sales"
LIMITS = {"dimensions": 32, "measures": 32, "lookups": 12, "sources": 100, "levels": 8}


def as_sql(value: object) -> object:
    """YAML turns `0`, `null` and `true` into values. They are SQL too."""
    return "null" if value is None else value if isinstance(value, dict | list) else str(value).strip()


def as_mapping(value: object) -> object:
    try:
        parsed = yaml.safe_load(value) if isinstance(value, str) else value
    except yaml.YAMLError:
        return value
    return {str(key).lower(): item for key, item in parsed.items()} if isinstance(parsed, dict) else parsed


def as_list(value: object) -> object:
    """`a, f(b, c)` and `(a, f(b, c))` both give two items."""
    if isinstance(value, list | tuple | dict):
        return value
    parts = [""]
    depth = 0
    groups = 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|(?s:.)""", str(value).strip()):
        groups += depth == 0
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    if groups == 1 and parts[0].startswith(("(", "[")):
        return as_list(parts[0][1:-1])
    return [part.strip() for part in parts if part.strip()]


def known_zone(zone: str) -> str:
    try:
        return zoneinfo.ZoneInfo(zone).key
    except KeyError, OSError:
        raise ValueError(zone) from None


def first_of_month(day: date) -> date:
    if day.day != 1:
        raise ValueError(day)
    return day


def without_credentials(url: str) -> str:
    if holds_credentials(url):
        raise ValueError("a URL must not hold credentials")
    return url


def matching(pattern: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value, re.DOTALL):
            raise ValueError("it has another form")
        return value

    return AfterValidator(check)


Sql = Annotated[str, BeforeValidator(as_sql)]
SqlList = Annotated[tuple[Sql, ...], BeforeValidator(as_list)]
Mapped = BeforeValidator(as_mapping)
Day = Annotated[date, BeforeValidator(lambda value: date.fromisoformat(str(value)))]
Days = Annotated[int, Field(ge=0, le=99_999)]
LOCAL = r"(?!.*://).+"
ON_S3 = r"s3://[\w.-]+(/.*)?"
ON_AZURE = r"(az://[\w$-]+|abfss?://[\w$-]+@[\w.-]+)(/.*)?"
ON_GOOGLE = r"gs://[\w.-]+(/.*)?"
IN_ICEBERG = r"iceberg://[\w-]+/[^/@]+\.[^/@]+"
# Settings are recorded with each build, so none may hold a secret.
Public = Annotated[str, AfterValidator(without_credentials)]
Place = Annotated[Public, matching(f"{ON_S3}|{ON_AZURE}|{LOCAL}")]
Source = Annotated[Public, matching(f"{ON_S3}|{ON_AZURE}|{ON_GOOGLE}|{IN_ICEBERG}|{LOCAL}")]
Currency = Annotated[str, matching(r"\w+"), AfterValidator(str.upper)]
Zone = Annotated[str, AfterValidator(known_zone)]
Lower = Annotated[str, AfterValidator(str.lower)]
Name = Annotated[str, matching(r"[A-Za-z_][\w-]*")]
Size = Annotated[str, matching(r"(?i)[1-9]\d*(\.\d+)? ?[KMGT]i?B|0\.\d*[1-9]\d* ?[GT]i?B")]

PLACE = "a local path, s3://bucket/prefix, az://container/prefix or abfss://container@host/prefix"
SOURCE = "a local path, a URL with s3://, az://, abfss:// or gs://, or iceberg://catalog/namespace.table"
ZONE = "an IANA zone such as Europe/Berlin"
EXPRESSIONS = "a mapping of names to SQL expressions"
SIZE = "a size such as 512MB or 4GB"
NAME = "a name made of letters, digits, _ and -"
DAYS = "a whole number of days"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)


def one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


def known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"Python knows no encoding {name}") from None
    return name


Character = Annotated[str, Field(min_length=1, max_length=1)]
ColumnName = Annotated[str, AfterValidator(lambda name: name.strip('"').lower())]
# YAML takes a bare NULL for no value.
NullWord = Annotated[str, BeforeValidator(lambda word: "NULL" if word is None else word)]


class Csv(Frozen):
    delimiter: Character | None = None
    decimal: Literal[".", ","] | None = None
    date_format: Annotated[tuple[str, ...] | None, BeforeValidator(one_or_more)] = None
    encoding: Annotated[str, AfterValidator(known_encoding)] | None = None
    quote: Annotated[str, Field(max_length=1)] | None = None
    escape: Character | None = None
    nulls: Annotated[tuple[NullWord, ...] | None, BeforeValidator(one_or_more)] = None
    fill_down: Annotated[tuple[ColumnName, ...], BeforeValidator(as_list)] | None = None

    @property
    def quote_mark(self) -> str:
        return '"' if self.quote is None else self.quote

    @property
    def escape_mark(self) -> str:
        return self.quote_mark and (self.escape or self.quote_mark)


class SideTable(Frozen):
    source: Source
    ci_source: Place | None = None
    exclude: str | None = None
    csv: Csv = Field(default_factory=Csv)
    sheet: str | None = None


class Lookup(SideTable):
    key: Annotated[SqlList, Field(min_length=1)]
    match: SqlList = ()
    version: Sql | None = None
    is_deleted: Sql | None = None
    optional: bool | None = None
    valid_from: Sql | None = None
    valid_to: Sql | None = None

    @model_validator(mode="after")
    def check(self) -> Self:
        if len(self.match or self.key) != len(self.key):
            raise ValueError("match needs one expression for each column of key")
        if self.is_deleted and not self.version:
            raise ValueError("is_deleted needs version")
        if self.valid_to and not self.valid_from:
            raise ValueError("valid_to needs valid_from")
        return self


class Rates(SideTable):
    day: Sql = "day"
    currency: Sql = "currency"
    rate: Sql = "rate"
    filter: Sql = "true"
    max_age_days: Days = 7
    layout: Literal["long", "wide"] = "long"
    base: Currency | None = None


class Targets(SideTable):
    day: Sql = "day"
    amount: Sql = "amount"
    grain: Literal["week", "month", "quarter", "year"] = "month"
    level: Lower = "all"
    name: Sql | None = None
    filter: Sql = "true"

    @property
    def name_sql(self) -> str:
        """By default, the column that is named after the level."""
        return "'All'" if self.level == "all" else self.name or f'"{self.level}"'

    @model_validator(mode="after")
    def check(self) -> Self:
        if self.name and self.level == "all":
            raise Refusal("The name in sales_targets needs a level, such as category, which says what it names.")
        return self


class Measure(Frozen):
    sql: Sql
    is_money: bool | None = None


Measures = dict[str, Annotated[Measure, BeforeValidator(lambda it: it if isinstance(it, dict) else {"sql": it})]]


class Settings(Frozen):
    source: Source | None = Field(None, description=SOURCE)
    sources: Annotated[dict[str, dict[str, Any]], Mapped] = Field({}, description="a mapping of names to {source}")
    ci_source: Place | None = Field(None, description="a local path")
    export: Place | None = Field(None, description=PLACE)
    exclude: str | None = Field(None, description="a regular expression")
    csv: Annotated[Csv, Mapped] = Field(default_factory=Csv, description="a mapping")
    sheet: str | None = Field(None, description="the name of a sheet")

    columns: Annotated[dict[str, Sql], Mapped] = Field({}, description=EXPRESSIONS)
    dimensions: Annotated[dict[str, Sql], Mapped] = Field({}, description=EXPRESSIONS)
    measures: Annotated[Measures, Mapped] = Field({}, description=EXPRESSIONS)
    levels: Annotated[tuple[Lower, ...], BeforeValidator(as_list)] = Field((), description="a list of dimensions")
    shared_customers: bool | None = Field(None, description="true or false")
    lookups: Annotated[dict[str, Lookup], Mapped] = Field({}, description="a mapping of names to {source, key}")
    optional_columns: SqlList = Field((), description="a list of columns")
    unique_key: SqlList = Field((), description="an expression, or a list of them")
    version: Sql | None = Field(None, description="an expression")
    is_deleted: Sql | None = Field(None, description="a condition")
    filter: Sql | None = Field(None, description="a condition")
    row_is: Literal["order", "line", "return"] | None = Field(None, description="order, line or return")
    amount_is: Literal["gross", "net"] = Field("gross", description="gross or net")
    timezone: Zone = Field("UTC", description=ZONE)
    currency: Currency | None = Field(None, description="a currency code such as EUR")
    rates: Annotated[Rates, Mapped] | None = Field(None, description="a mapping with a source")

    targets: Annotated[Targets, Mapped] | None = Field(None, description="a mapping with a source")
    product: Lower | None = Field(None, description="the name of a dimension")

    as_of: Day | None = Field(None, description="a date, YYYY-MM-DD")
    window_days: Days = Field(90, description=DAYS)
    calendar: Literal["months", "4-4-5", "4-5-4", "5-4-4"] = Field(
        "months", description="months, 4-4-5, 4-5-4 or 5-4-4"
    )
    year_starts: int = Field(1, ge=1, le=12, description="a month's number")
    week_starts: Annotated[str, AfterValidator(str.lower), matching("|".join(WEEKDAYS))] = Field(
        "monday", description="a day's name"
    )
    freeze_before: Annotated[Day, AfterValidator(first_of_month)] | None = Field(
        None, description="the first of a month, YYYY-MM-01"
    )

    allow_removals: bool = Field(False, description="true or false")
    allow_reopening: bool = Field(False, description="true or false")
    allow_repeats: bool = Field(False, description="true or false")
    max_rejected_share: float = Field(0.05, ge=0, le=1, description="a number from 0 to 1")
    max_days_late: Days | None = Field(None, description=DAYS)
    quiet_days: Annotated[tuple[Day, ...], BeforeValidator(as_list)] = Field((), description="a list of dates")

    memory_limit: Size | None = Field(None, description=SIZE)
    duckdb_threads: int | None = Field(None, ge=1, le=999, description="a whole number from 1 to 999")
    temp_directory: Annotated[str, matching(LOCAL)] | None = Field(None, description="a local folder")
    max_temp_size: Size | None = Field(None, description=SIZE)
    spark_master: Public = Field("local[*]", description="a master's URL, with no credentials")
    spark_memory: Annotated[str, matching(r"[1-9]\d*[mg]")] = Field("2g", description="a size such as 4g")
    spark_warehouse: Place = Field("spark-warehouse", description=PLACE)
    iceberg_catalog: Name | None = Field(None, description=NAME)
    iceberg_namespace: Name = Field("analytics", description=NAME)
    iceberg_keep_days: Days = Field(30, description=DAYS)

    @property
    def is_demo(self) -> bool:
        return self.source in (None, "demo") and not self.sources

    @property
    def is_change_feed(self) -> bool:
        return bool(self.unique_key) and self.version is not None and not self.is_by_filename

    @property
    def is_by_filename(self) -> bool:
        return str(self.version).lower() == "filename"

    @property
    def has_overlaps(self) -> bool:
        """Whether its files are downloads, of which several may hold the rows of one key."""
        return bool(self.unique_key) and not self.is_change_feed

    @property
    def has_discount_amount(self) -> bool:
        return "discount_amount" in self.columns

    @property
    def week_start_number(self) -> int:
        """As `isodow` counts."""
        return WEEKDAYS.index(self.week_starts) + 1

    @property
    def today(self) -> date:
        return datetime.now(zoneinfo.ZoneInfo(self.timezone)).date()

    @property
    def window_first_day(self) -> date:
        return (self.as_of or self.today) - timedelta(self.window_days)

    def maps(self, role: str) -> bool:
        return self.columns.get(role, "null").lower() != "null"

    def recorded(self) -> dict[str, Any]:
        return {f"sales_{key}": value for key, value in self.model_dump(mode="json").items()}

    def shaping(self) -> dict[str, Any]:
        return {key: value for key, value in self.recorded().items() if key.removeprefix("sales_") in SHAPING}

    @model_validator(mode="after")
    def check(self) -> Self:
        self.check_names()
        if self.sources:
            if self.source:
                raise Refusal(f"Give sales_source or sales_sources. To keep its history, list it as {ONLY_SOURCE}.")
            return self  # The other rules are for each source, which is checked as SourceSettings.
        columns = self.columns
        is_feed = self.is_change_feed
        rules = {
            'sales_columns needs sales_row_is: "order" if each row is a whole order, "line" if an order can have '
            "several rows.": columns and not self.row_is,
            "sales_columns maps both discount_rate and discount_amount. Keep one.": (
                "discount_rate" in columns and "discount_amount" in columns
            ),
            "sales_row_is: line counts orders by their id, so sales_columns needs an order_id.": (
                self.row_is == "line" and "order_id" in columns and not self.maps("order_id")
            ),
            "sales_columns needs an amount.": "amount" in columns and not self.maps("amount"),
            "sales_version needs sales_unique_key, which says what it is a version of.": (
                self.version is not None and not self.unique_key
            ),
            "sales_is_deleted needs sales_unique_key and a column as sales_version. To leave rows out of a "
            "plain lake, use sales_filter.": self.is_deleted and not is_feed,
            "sales_freeze_before cannot be used with a change feed (sales_version): a new version can move an "
            "order out of a frozen day.": self.freeze_before and self.version is not None,
            "sales_rates needs sales_currency, the currency that the rates convert to.": self.rates
            and not self.currency,
            "With sales_currency, each of sales_measures must say whether to convert it: "
            "name: {sql: expression, is_money: true}.": (
                self.currency and any(measure.is_money is None for measure in self.measures.values())
            ),
        }
        for message, is_broken in rules.items():
            if is_broken:
                raise Refusal(message)
        return self

    def check_names(self) -> None:
        for key in self.columns.keys() - COLUMN_ROLES:
            raise Refusal(
                f"sales_columns has the unknown key {key}. The keys are {', '.join(COLUMN_ROLES)}. "
                "Further columns go in sales_dimensions and sales_measures."
            )
        taken = {
            "dimensions": MART_COLUMNS,
            "measures": (*MART_COLUMNS, *MARGIN_COLUMNS, "month", *self.dimensions),
            "lookups": (),
            "sources": (),
            "levels": ("all", "category", "country"),
        }
        for setting, limit in LIMITS.items():
            names = getattr(self, setting)
            if len(names) > limit:
                raise Refusal(f"sales_{setting} has {len(names)} entries. The limit is {limit}.")
            for name in names:
                if name in taken[setting] or not re.fullmatch(r"[^\W\d]\w*", name):
                    others = f", and none of {', '.join(taken[setting])}" if taken[setting] else ""
                    raise Refusal(f'sales_{setting} cannot have the name "{name}". Use letters, digits and _{others}.')


class SourceSettings(Settings):
    """The settings as one source of sales has them."""

    name: str = ONLY_SOURCE
    # Whether it is an entry of sales_sources.
    is_named: bool = False
    # Where its unzoned times are, if that is not sales_timezone.
    local_zone: Zone | None = Field(None, description=ZONE)

    @property
    def is_of_returns(self) -> bool:
        return self.row_is == "return"


def validate[AnySettings: Settings](kind: type[AnySettings], given: dict[str, Any]) -> AnySettings:
    try:
        return kind(**given)
    except ValidationError as error:
        first = error.errors()[0]
        key, *within = map(str, first["loc"])
        if within:
            reason = first["msg"].removeprefix("Value error, ")
            raise Refusal(f"sales_{key} is wrong at {'.'.join(within)}: {reason}.") from None
        setting = "timezone" if key == "local_zone" else f"sales_{key}"
        # A URL may hold credentials, so it is not repeated.
        shown = "" if "://" in str(given[key]) else f', not "{given[key]}"'
        raise Refusal(f"{setting} must be {kind.model_fields[key].description}{shown}.") from None
