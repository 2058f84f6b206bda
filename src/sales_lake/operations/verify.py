"""The rules once more, on purpose. These queries share the reader with the build, and no model, summary or shortcut."""

from datetime import date

from sales_lake.engine.lake import Lake
from sales_lake.errors import Refusal
from sales_lake.sql import name, text

MOST_SHOWN = 50
# Each unit of the last place of a converted sum may be off by one, since the rates are multiplied as floats here.
LEEWAY = "2e-6 * conversions + 1e-14 * converted_size"


def folded(column: str) -> str:
    blanks = text(" \t\u00a0\u3000\n\r")
    return f"lower(upper(coalesce(nullif(nfc_normalize(trim({column}, {blanks})), ''), 'Unknown')))"


def counted_rows(lake: Lake, rows: str, days: str) -> str:
    settings, is_rate = lake.settings, not lake.mapping.fields.has_discount_amount
    if settings.is_change_feed:
        versions = f"(from ({rows}) where key_number is not null and version is not null)"
        rows = f"""
            from (from {versions} qualify file_row = max(file_row) over (partition by key_number, key_text,
                version, path))
            qualify row_number() over (partition by key_number, key_text
                order by version desc, is_deleted is true desc, path desc) = 1
        """
    if settings.amount_is == "gross":
        gross, rebate = "amount", "amount * known" if is_rate else "known"
    elif is_rate:
        # In millionths, with halves rounded away from zero.
        top, bottom = (
            "cast(amount::decimal(38, 6) * 1000000 as hugeint) * 1000000",
            "cast((1 - known)::decimal(18, 6) * 1000000 as hugeint)",
        )
        quotient = f"(2 * {top} + sign(amount) * {bottom}) // nullif(2 * {bottom}, 0)"
        gross, rebate = f"coalesce(cast({quotient} as decimal(32, 0)) * 0.000001, amount)", "gross - amount"
    else:
        gross, rebate = "amount + known", "known"
    return f"""
        from (select *, coalesce(discount, 0.0) as known, {gross} as gross, {rebate} as rebate from ({rows}))
        where is_included and is_deleted is not true and not is_waiting and not is_discount_unreadable and {days}
            and gross is not null and known between
                {"0.0 and 1.0" if is_rate else "least(gross, 0) and greatest(gross, 0)"}
    """


def plain_daily_sales(lake: Lake, rows: str, days: str = "true") -> str:
    """One row for each day, category and country, with its figures as a list."""
    fields, settings, rows = lake.mapping.fields, lake.settings, counted_rows(lake, rows, days)
    sums = {"gross": "gross", "rebate": "rebate"} | {each.column: each.column for each in fields.measures}
    sums |= {role: f"if(gross < 0.0, -abs({role}), {role})" for role in ("quantity", "cost") if settings.maps(role)}

    def total(column: str, rate: str | None = "rates", only: str = "true") -> str:
        factor = f"coalesce({rate}.rate, 1)::double" if settings.rates else None
        return f"coalesce(sum(({column}){f' * {factor}' if rate and factor else ''}) filter ({only}), 0)"

    net = total("gross - rebate")
    figures = {"lines": total("row_count", None, "is_sale"), "gross": total("gross", only="is_sale")}
    figures |= {"discount": total("rebate", only="is_sale"), "net": net}
    figures |= {"units": total("quantity", None)} if "quantity" in sums else {}
    figures |= {"cost": total("cost", "cost_rates")} if "cost" in sums else {}
    figures |= {each.column: total(each.column, each.rate and "rates") for each in fields.measures}
    rates = f"(from {lake.state['rates']} where currency != {text(settings.currency)})"
    orders = f"""
        select day, {folded("category")} as category_key, {folded("country")} as country_key,
            count(distinct (order_number, order_text)) as orders
        from (select distinct day, category, country, order_number, order_text from ({rows}) where gross >= 0.0)
        where order_number is not null group by all
    """
    return f"""
        select cells.*, {"coalesce(orders, 0)" if fields.is_line else "lines"} as orders from (
            select
                sums.day, {folded("category")} as category_key, {folded("country")} as country_key,
                {", ".join(f"{sql} as {column}" for column, sql in figures.items())},
                {"sum(row_count)" if settings.rates else "0"} as conversions,
                {"sum(abs(gross) * coalesce(rates.rate, 1)::double)" if settings.rates else "0"} as converted_size
            from (
                select day, category, country, currency, cost_currency, gross >= 0.0 as is_sale, count(*) as row_count,
                    {", ".join(f"sum({sql}) as {column}" for column, sql in sums.items())}
                from ({rows}) group by all
            ) as sums
            asof left join {rates} as rates on upper(trim(sums.currency)) = rates.currency and sums.day >= rates.day
            asof left join {rates} as cost_rates
                on upper(trim(coalesce(sums.cost_currency, sums.currency))) = cost_rates.currency
                    and sums.day >= cost_rates.day
            group by all
        ) as cells {f"left join ({orders}) using (day, category_key, country_key)" if fields.is_line else ""}
    """


def verify(lake: Lake, daily_sales: str, daily_breakdown: str, first_day: date, last_day: date) -> str:
    fields, settings = lake.mapping.fields, lake.settings
    days = f"day between date '{first_day}' and date '{last_day}'"
    columns = {"orders": "total_orders", "lines": "total_lines", "gross": "gross_revenue"}
    columns |= {"discount": "discount_amount", "net": "net_revenue"}
    columns |= {column: column for column, role in (("units", "quantity"), ("cost", "cost")) if settings.maps(role)}
    measures = "".join(f", sum({name(each.shown_as)}) as {each.column}" for each in fields.measures)
    columns |= {each.column: each.column for each in fields.measures}
    differs = " or ".join(
        f"(stored.{column} = files.{figure} or conversions > 0 "
        f"and abs(stored.{column} - files.{figure}) <= {LEEWAY}) is not true"
        for figure, column in columns.items()
    )
    shown = [
        "concat_ws(', ', " + ", ".join(f"'{figure} ' || {side}.{pick(figure)}" for figure in columns) + ")"
        for side, pick in (("stored", columns.__getitem__), ("files", str))
    ]
    ((cells, differing, details),) = lake.session.rows(f"""
        select
            count(*), count(*) filter ({differs}),
            min(format(
                '{{}} {{}} {{}}: daily_sales has {{}}; the files give {{}}', day, category_key, country_key,
                coalesce(nullif({shown[0]}, ''), 'nothing'), coalesce(nullif({shown[1]}, ''), 'nothing')
            ), {MOST_SHOWN}) filter ({differs})
        from (
            select *, {folded("category")} as category_key, {folded("country")} as country_key from {daily_sales}
            left join (select day, category, country {measures} from {daily_breakdown} where {days} group by 1, 2, 3)
                using (day, category, country)
            where {days}
        ) as stored
        full join ({plain_daily_sales(lake, lake.all_sales_rows(settings.is_change_feed), days)}) as files
            using (day, category_key, country_key)
    """)
    if differing:
        listed = "\n".join(details)
        raise Refusal(
            f"{differing:,} of {cells:,} cells differ:\n{listed}\nRun `dbt build`. "
            "If they still differ, a file changed "
            "but kept its size and time, or its footer is wrong: "
            "run `dbt run-operation reread` for these days, then build."
        )
    return f"All {cells:,} cells of daily_sales in this range equal the raw files."
