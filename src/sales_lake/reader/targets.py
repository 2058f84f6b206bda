"""A batch of the targets' files as typed rows."""

from sales_lake.errors import Refusal
from sales_lake.reader.cells import says_total
from sales_lake.reader.columns import Columns
from sales_lake.reader.expressions import parse_expression
from sales_lake.reader.meanings import meanings_of
from sales_lake.reader.times import plausible
from sales_lake.reader.values import TEXTS, Value, as_text
from sales_lake.settings import Targets
from sales_lake.sql import Session, text

SETTING = "sales_targets"
MONTH_FORMATS = ["%Y-%m", "%Y/%m", "%b %Y", "%B %Y", "%b-%Y"]


class TargetRows:
    def __init__(self, session: Session, targets: Targets, has_calendar_months: bool) -> None:
        self.day = parse_expression(session, targets.day, SETTING)
        self.amount = parse_expression(session, targets.amount, SETTING, "number")
        self.name = parse_expression(session, targets.name_sql, SETTING)
        self.filter = parse_expression(session, targets.filter, SETTING)
        self.expressions = [self.day, self.amount, self.name, self.filter]
        uses = [use for each in self.expressions for use in each.uses]
        texts = [text for each in self.expressions for text in each.texts]
        self.meanings = meanings_of(uses, texts, targets.csv)
        # A month's name says nothing of a week, nor of a period that is made of weeks.
        self.takes_months = has_calendar_months and targets.grain != "week"

    def select(self, columns: Columns) -> str:
        """`day` and `amount` are null where they are blank or unreadable. `given_amount` is null only for a blank."""
        self.require_columns(columns)
        day, amount, name, is_included = (columns.evaluate(each, SETTING) for each in self.expressions)
        given_day = as_text(day)
        amount_cells = [as_text(columns.raw(use.path)) for use in self.amount.uses] or [as_text(amount)]
        return f"""
            select
                {self.day_of(columns, day)} as day,
                {as_text(name)} as name,
                {columns.numbers.exact(amount).sql} as amount,
                {given_day} as given_day,
                if({columns.numbers.is_blank(amount)}, null, concat_ws(', ', {", ".join(amount_cells)}))
                    as given_amount,
                {columns.fact("path").sql} as path
            from {columns.relation()}
            where cast({is_included.sql} as boolean) and {says_total(given_day)} is not true
        """

    def day_of(self, columns: Columns, given: Value) -> str:
        day = columns.times.day(given).sql
        if self.takes_months and given.type in TEXTS:
            month = f"try_strptime(trim({as_text(given)}), [{', '.join(map(text, MONTH_FORMATS))}])"
            day = f"if(isfinite({day}), {day}, cast({month} as date))"
        return plausible(day)

    def require_columns(self, columns: Columns) -> None:
        used = self.meanings.used
        if missing := [each for each in used if not columns.has(each) and each not in columns.dialect.optional]:
            raise Refusal(
                f"{columns.batch.files[0].path} has no column {', '.join(missing)}. It has: "
                f"{', '.join(columns.found)}. Name its columns with day, amount and name in {SETTING}."
            )
        columns.require(dict.fromkeys(used, SETTING))
