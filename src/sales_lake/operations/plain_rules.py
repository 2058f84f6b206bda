"""The rules once more, on purpose. These queries share the reader with the build, and no model, summary or shortcut."""

from sales_lake.engine.lake import Lake
from sales_lake.sql import text


def folded(column: str) -> str:
    blanks = text(" \t\u3000\n\r")
    spaced = f"replace({column}, chr(160), ' ')"
    return f"lower(upper(coalesce(nullif(nfc_normalize(trim({spaced}, {blanks})), ''), 'Unknown')))"


def counted_rows(lake: Lake, rows: str, days: str) -> str:
    """The reader's rows that count, each with its `gross`, its `rebate` and whether it `is_sale`."""
    settings = lake.settings
    is_rate = not lake.mapping.fields.has_discount_amount
    if settings.is_change_feed:
        rows = newest_versions(rows)
    if settings.has_overlaps:
        rows = f"from ({rows}) where key_number is not null"
    if settings.is_of_returns:
        negative = ["amount", *(each.column for each in lake.mapping.fields.measures), *["discount"] * (not is_rate)]
        rows = f"select * replace ({', '.join(f'-abs({each}) as {each}' for each in negative)}) from ({rows})"
    gross, rebate = priced(is_rate, is_net=settings.amount_is == "net")
    valid_discounts = "0.0 and 1.0" if is_rate else "least(gross, 0) and greatest(gross, 0)"
    return f"""
        from (
            select
                *, coalesce(discount, 0.0) as known, {gross} as gross, {rebate} as rebate,
                gross >= 0.0 and not {settings.is_of_returns} as is_sale
            from ({rows})
        )
        where is_included and is_deleted is not true and not is_waiting and not is_discount_unreadable and {days}
            and gross is not null and known between {valid_discounts}
    """


def newest_versions(rows: str) -> str:
    return f"""
        from (
            from ({rows}) where key_number is not null and version is not null
            qualify file_row = max(file_row) over (partition by key_number, key_text, version, path)
        )
        qualify row_number() over (
            partition by key_number, key_text order by version desc, is_deleted is true desc, path desc
        ) = 1
    """


def priced(is_rate: bool, is_net: bool) -> tuple[str, str]:
    """The gross amount and the discount."""
    if not is_net:
        return "amount", "amount * known" if is_rate else "known"
    if not is_rate:
        return "amount + known", "known"
    # In millionths, with halves rounded away from zero.
    top = "cast(amount::decimal(38, 6) * 1000000 as hugeint) * 1000000"
    bottom = "cast((1 - known)::decimal(18, 6) * 1000000 as hugeint)"
    quotient = f"(2 * {top} + sign(amount) * {bottom}) // nullif(2 * {bottom}, 0)"
    return f"coalesce(cast({quotient} as decimal(32, 0)) * 0.000001, amount)", "gross - amount"


def with_rates(lake: Lake, sums: str) -> str:
    """Each sum with the `rate` and the `cost_rate` of its day, as floats."""
    settings = lake.settings
    base = (settings.rates and settings.rates.base) or settings.currency
    rates = f"(from {lake.state['rates']} where currency != {text(base)})"
    codes = {
        "of_sale": "upper(trim(sums.currency))",
        "of_cost": "upper(trim(coalesce(sums.cost_currency, sums.currency)))",
        "of_marts": text(settings.currency),
    }
    joins = (
        f"asof left join {rates} as {it} on {it}.currency = {code} and sums.day >= {it}.day"
        for it, code in codes.items()
    )
    return f"""
        select
            sums.*,
            round(coalesce(of_sale.rate, 1)::double / coalesce(of_marts.rate, 1), 12) as rate,
            round(coalesce(of_cost.rate, 1)::double / coalesce(of_marts.rate, 1), 12) as cost_rate
        from ({sums}) as sums {" ".join(joins)}
    """


def plain_daily_sales(lake: Lake, rows: str, days: str = "true") -> str:
    """One row for each day, category and country of one source."""
    fields = lake.mapping.fields
    settings = lake.settings
    rows = counted_rows(lake, rows, days)
    summed = {"gross": "gross", "rebate": "rebate"} | {each.column: each.column for each in fields.measures}
    summed |= {role: f"if(is_sale, {role}, -abs({role}))" for role in ("quantity", "cost") if settings.maps(role)}
    sums = f"""
        select
            day, category, country, currency, cost_currency, is_sale, count(*) as row_count,
            {", ".join(f"sum({sql})::decimal(38, 12) as {column}" for column, sql in summed.items())}
        from ({rows}) group by all
    """

    def total(column: str, rate: str | None = "rate", only: str = "true") -> str:
        factor = f" * {rate}" if rate and settings.rates else ""
        return f"coalesce(sum(({column}){factor}) filter ({only}), 0)"

    figures = {
        "lines": total("row_count", None, "is_sale"),
        "gross": total("gross", only="is_sale"),
        "discount": total("rebate", only="is_sale"),
        "net": total("gross - rebate"),
        "units": total("quantity", None) if "quantity" in summed else "0",
        "cost": total("cost", "cost_rate") if "cost" in summed else "0",
        "conversions": "sum(row_count)" if settings.rates else "0",
        "converted_size": "sum(abs(gross) * rate)" if settings.rates else "0",
    }
    figures |= {each.column: total(each.column, each.rate) for each in fields.measures}
    cell = f"day, {folded('category')} as category_key, {folded('country')} as country_key"
    cells = f"""
        select {cell}, {", ".join(f"{sql} as {column}" for column, sql in figures.items())}
        from ({with_rates(lake, sums) if settings.rates else sums}) group by all
    """
    if not fields.is_line:
        return f"select *, lines as orders from ({cells})"
    orders = f"""
        select {cell}, count(distinct (order_number, order_text)) as orders
        from (select distinct day, category, country, order_number, order_text from ({rows}) where is_sale)
        where order_number is not null group by all
    """
    return f"""
        select cells.*, coalesce(orders, 0) as orders
        from ({cells}) as cells left join ({orders}) using (day, category_key, country_key)
    """


def plain_level_orders(lake: Lake, rows: str, days: str, level: str, column: str) -> str:
    """One row for each month and name of a level, in one source."""
    fields = lake.mapping.fields
    name = f"coalesce({column}, 'Unknown')" if column in (*fields.dimensions, "source") else "'Unknown'"
    count = (
        "count(distinct (order_number, order_text)) filter (order_number is not null)" if fields.is_line else "count(*)"
    )
    return f"""
        select date_trunc('month', day)::date as month, {text(level)} as level, {name} as name, {count} as orders
        from ({counted_rows(lake, rows, days)}) where is_sale group by all
    """
