"""The user's mapping, parsed: which expression gives each field, and which columns of which table it uses."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from sales_lake.errors import Refusal
from sales_lake.fields import Field, Fields
from sales_lake.reader import VERSION
from sales_lake.reader.currencies import is_currency
from sales_lake.reader.expressions import Expression, Use, parse_expression
from sales_lake.reader.meanings import Meanings, columns_of, meanings_of
from sales_lake.reader.purposes import Purpose
from sales_lake.settings import SourceSettings
from sales_lake.sql import Session, digest

PURPOSES: dict[str, Purpose] = {"id": "id", "time": "day", "number": "number"}
FROM_EPOCH = {"epoch_ms", "make_timestamp_ms", "make_timestamp_ns"}
# Stands for whichever column of a table is named like a currency.
ANY_CURRENCY = Use(("",), "plain")


class Mapping:
    def __init__(self, session: Session, settings: SourceSettings) -> None:
        self.settings = settings
        self.fields = Fields(settings)
        self.expressions = {
            field.name: [
                parse_expression(session, source, field.setting, PURPOSES.get(field.kind, "plain"))
                for source in field.expressions
            ]
            for field in self.fields.all
        }
        self.matches = {
            name: [
                parse_expression(session, source, f"The lookup {name}", "id") for source in lookup.match or lookup.key
            ]
            for name, lookup in settings.lookups.items()
        }
        # A lookup with valid_from is matched by the time of the sale, and not only by its day.
        self.sale_time = parse_expression(
            session, settings.columns.get("order_date", "order_date"), "sales_columns", "time"
        )
        if settings.is_named:
            self.drop_unused_lookups()
        converts_itself = any(is_currency(use.path[-1]) for use in self.expressions["amount"][0].uses)
        self.finds_currency = not self.expressions["currency"] and (bool(settings.rates) or not converts_itself)
        self.optional_lookups = [name for name in self.matches if self.is_optional(name)]
        self.check()

    def drop_unused_lookups(self) -> None:
        """The lookups at the top are offered to every source, and most need only some."""
        needed = self.with_earlier(self.lookups_in([each for group in self.expressions.values() for each in group]))
        lookups = {name: lookup for name, lookup in self.settings.lookups.items() if name in needed}
        self.matches = {name: self.matches[name] for name in lookups}
        self.settings = self.settings.model_copy(update={"lookups": lookups})
        self.fields = Fields(self.settings)

    def is_dated(self, lookup: str) -> bool:
        return bool(self.settings.lookups[lookup].valid_from)

    def matched_by(self, lookup: str) -> list[Expression]:
        return [*self.matches[lookup], self.sale_time] if self.is_dated(lookup) else self.matches[lookup]

    def with_earlier(self, lookups: set[str]) -> set[str]:
        """Those lookups, and all that it takes to match them."""
        needed = set(lookups)
        for later in reversed(self.matches):
            if later in needed:
                needed |= self.lookups_in(self.matched_by(later))
        return needed

    def check(self) -> None:
        for position, name in enumerate(self.matches):
            for later in self.lookups_in(self.matched_by(name)) - set(list(self.matches)[:position]):
                user = "match" if later in self.lookups_in(self.matches[name]) else "order_date that picks a row"
                raise Refusal(
                    f"The {user} of the lookup {name} uses {later}, which must come before it in sales_lookups."
                )
        if self.settings.has_overlaps and self.lookups_in(self.expressions["key_id"]):
            raise Refusal("With no sales_version, or with filename as it, sales_unique_key cannot use a lookup.")
        functions = self.expressions["order_date"][0].functions
        if self.settings.timezone != "UTC" and functions & FROM_EPOCH and not functions & {"timezone", "to_timestamp"}:
            raise Refusal(
                f"In order_date, {min(functions & FROM_EPOCH)} gives the time in UTC with no zone, "
                "which would be taken "
                f"for {self.settings.timezone} time. Use to_timestamp(millis / 1000), which gives an instant."
            )

    def is_optional(self, lookup: str) -> bool:
        """Whether having no match is normal. It is where the mapping only asks whether there is one."""
        given = self.settings.lookups[lookup].optional
        purposes = {use.purpose for use, _ in self.uses() if self.lookup_of(use) == lookup}
        return purposes == {"null test"} if given is None else given

    def lookup_of(self, use: Use) -> str | None:
        return use.path[0] if len(use.path) > 1 and use.path[0] in self.matches else None

    def lookups_in(self, expressions: list[Expression]) -> set[str]:
        return {lookup for each in expressions for use in each.uses if (lookup := self.lookup_of(use))}

    def numbers_in(self, field: Field) -> list[Use]:
        """The uses whose text, if it is no number, leaves the field unknown."""
        uses = self.expressions[field.name][0].uses if field.kind == "number" else ()
        return [Use(use.path, "unreadable") for use in uses if use.purpose in ("operand", "number")]

    def uses(self) -> Iterator[tuple[Use, str]]:
        """Each use, with the setting that makes it."""
        for field in self.fields.all:
            own = [use for expression in self.expressions[field.name] for use in expression.uses]
            yield from ((use, field.setting) for use in own + self.numbers_in(field))
        for lookup in self.matches:
            yield from ((use, "sales_lookups") for expression in self.matched_by(lookup) for use in expression.uses)

    def own_columns(self) -> dict[str, str]:
        """The columns of the sales files that are used, each with a setting that uses it."""
        return {use.path[0]: setting for use, setting in self.uses() if not self.lookup_of(use)}

    def uses_of(self, lookup: str) -> list[Use]:
        """What is stored of a lookup: its columns, each converted for one use."""
        uses = {Use(use.path[1:], use.purpose) for use, _ in self.uses() if self.lookup_of(use) == lookup}
        uses |= {Use(use.path, "rank") for use in uses if use.purpose == "met"}
        return sorted(uses | {ANY_CURRENCY} if self.finds_currency else uses)

    def own_uses(self, *fields: str) -> list[Use]:
        """The uses that those fields make of the sales files' columns."""
        uses = (use for field in fields for expression in self.expressions[field] for use in expression.uses)
        return [use for use in uses if not self.lookup_of(use)]

    @property
    def texts(self) -> list[str]:
        """All that its expressions name."""
        groups = [*self.expressions.values(), *self.matches.values()]
        return [text for group in groups for expression in group for text in expression.texts]

    @cached_property
    def meanings(self) -> Meanings:
        uses = [use for use, _ in self.uses() if not self.lookup_of(use)]
        summed = [field.name for field in self.fields.all if field.kind == "number"]
        if not self.fields.has_discount_amount:
            summed.remove("discount")
        matched_by = [use for group in self.matches.values() for each in group for use in each.uses]
        needed = self.own_uses(*(self.expressions.keys() - summed)) + [use for use in matched_by if use in uses]
        return replace(
            meanings_of(uses, self.texts, self.settings.csv),
            order_ids=columns_of(self.own_uses("order_id")),
            dates=columns_of(self.own_uses("order_date")),
            amounts=columns_of(self.own_uses("amount")),
            currencies=columns_of(self.own_uses("currency")),
            on_every_line=columns_of(needed) if self.fields.is_line else (),
        )

    def bare_column(self, field: str) -> str | None:
        (expression,) = self.expressions[field]
        return expression.uses[0].path[0] if expression.is_bare and len(expression.uses[0].path) == 1 else None

    def fingerprint(self) -> str:
        settings = self.settings
        expressions = [(each.template, each.uses, each.macros) for group in self.expressions.values() for each in group]
        optional = (sorted(settings.optional_columns), self.optional_lookups)
        zones = (settings.timezone, settings.local_zone)
        kinds = (self.finds_currency, settings.has_overlaps)
        return digest(VERSION, list(self.expressions), expressions, kinds, zones, optional, self.meanings)
