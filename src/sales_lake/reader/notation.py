"""How a file writes its numbers. One decimal mark holds for all of it, and only its number columns can prove which."""

from typing import NamedTuple

from sales_lake.sql import Session, text

SYMBOL = r"[A-Z]{0,3}\p{Sc}"
AROUND = rf"([A-Z]{{3}} |{SYMBOL}|[^\pL\d.,])*"
# It could be a fraction, or have a mark between its thousands.
DOUBTFUL = rf"{AROUND}[1-9]\d{{0,2}}[.,]\d{{3}}{AROUND}"


def proof_of(mark: str, other: str) -> str:
    """A pattern for the numbers that can be read only with `mark` as their decimal mark."""
    forms = (
        rf"\d{{1,3}}([{other} '\x{{2019}}\x{{a0}}\x{{202f}}]\d{{2,3}})+[{mark}]\d+",  # 1,234.5
        rf"\d+[{mark}](\d\d?|\d{{4,}})",  # 12.5
        rf"(0|\d{{4,}})[{mark}]\d+",  # 0.125
        rf"[1-9]\d{{0,2}}([{other}]\d{{3}}){{2,}}",  # 1,234,567
    )
    return rf"{AROUND}({'|'.join(forms)}){AROUND}([A-Z]{{3}})?"


class Notation(NamedTuple):
    # "." or "," if it is known, and "?" if the file leaves doubt. With "", only a point is taken for one.
    mark: str = ""
    has_symbols: bool = False
    # Every cell of its number columns can simply be cast.
    is_plain: bool = False


class Evidence(NamedTuple):
    proves_point: bool = False
    proves_comma: bool = False
    # One number that is in doubt for each mark.
    doubtful: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()

    def mark(self, otherwise: str) -> str:
        if self.proves_point and self.proves_comma:
            return "?"
        return "." if self.proves_point else "," if self.proves_comma else otherwise


def is_odd_number(cell: str) -> str:
    """A quick test, which passes only what a cast reads rightly under either mark."""
    may_be_doubtful = f"case when {cell} like '%.___' then not prefix({cell}, '0') else false end"
    return f"({cell} is not null and (try_cast({cell} as decimal(18, 6)) is null or {may_be_doubtful}))"


def evidence_in(session: Session, rows: str, cells: list[str]) -> Evidence:
    """`cells` are the text columns of `rows` that hold numbers."""
    is_doubtful = f"regexp_full_match(number, {text(DOUBTFUL)})"
    # Patterns are slow, so they see one number of each form.
    ((proves_point, proves_comma, with_point, with_comma, symbols),) = session.rows(f"""
        select
            bool_or(regexp_full_match(number, {text(proof_of(".", ","))})),
            bool_or(regexp_full_match(number, {text(proof_of(",", "."))})),
            min(number) filter ({is_doubtful} and contains(number, '.')),
            min(number) filter ({is_doubtful} and contains(number, ',')),
            list_sort(list_distinct(list(nullif(regexp_extract(number, {text(SYMBOL)}), ''))))
        from (
            select min(number) as number from (select unnest([{", ".join(cells)}]) as number from {rows})
            group by translate(number, '23456789', '11111111')
        )
    """)
    doubtful = tuple(filter(None, (with_point, with_comma)))
    return Evidence(bool(proves_point), bool(proves_comma), doubtful, tuple(symbols or ()))
