"""What the abbreviations of time zones stand for."""

from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

# In hours. CST, IST and BST are left out, since each is used in several places.
USUAL = {
    **{"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}


@cache
def offsets_in(zone: str) -> dict[str, str]:
    """The zone's own abbreviations come before the usual ones."""
    seasons = (datetime(year, month, 1, tzinfo=ZoneInfo(zone)) for year in range(2000, 2030) for month in (1, 7))
    own = {f"{moment:%Z}": f"{moment:%z}" for moment in seasons}
    return {name: f"{hours:+03d}00" for name, hours in USUAL.items()} | own
