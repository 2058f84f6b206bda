"""The build that publishes, and whether it may replace what an earlier one published."""

from dataclasses import dataclass
from datetime import date

DEMO = "demo"


@dataclass(frozen=True)
class Owner:
    """What is kept beside published marts about the build that answers for them."""

    build_id: str
    source: str
    started_at: int
    freeze_before: str = ""
    allow_removals: bool = False


@dataclass(frozen=True)
class Build:
    id: str
    source: str  # "demo", or the lake's root
    started_at: int  # in microseconds since 1970
    known_ids: list[str]  # of every build in this database
    replace: bool  # --full-refresh
    freeze_before: date | None
    daily_sales: str  # that mart's SQL name
    allow_removals: bool
    day_history: str | None = None  # the SQL name of all that this database has reported

    @property
    def owner(self) -> Owner:
        return Owner(self.id, self.source, self.started_at, str(self.freeze_before or ""), self.allow_removals)

    def knows(self, owner: Owner) -> bool:
        return owner.build_id == self.id or owner.build_id in self.known_ids

    def is_described_by(self, owner: Owner | None) -> bool:
        """Whether the record can stand for this build too, and so need not be written again."""
        if owner is None or not self.knows(owner):
            return False
        ours = self.owner
        return owner == Owner(owner.build_id, ours.source, owner.started_at, ours.freeze_before, ours.allow_removals)

    def is_stranger_to(self, owner: Owner) -> bool:
        """The demo's marts are anyone's. A lake's belong to that lake, and to its database if the lake moves."""
        if owner.source in (DEMO, self.source):
            return False
        return self.source == DEMO or not self.knows(owner)

    def is_overtaken_by(self, owner: Owner) -> bool:
        """Builds of one database take turns, so only those of another are ordered by the clock."""
        return not self.knows(owner) and owner.started_at > self.started_at
