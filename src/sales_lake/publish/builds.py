"""The build that publishes, and whether it may replace what an earlier one published."""

from dataclasses import dataclass, replace
from datetime import date

from sales_lake.errors import Refusal

DEMO = "demo"
PRODUCTION = "prod"


class LeftAlone(Refusal):
    """What is published is another target's, so the build goes on without replacing it."""


@dataclass(frozen=True)
class Owner:
    """What is kept beside published marts about the build that answers for them."""

    build_id: str
    source: str
    started_at: int
    freeze_before: str = ""
    allow_removals: bool = False
    # dbt's target and schema, and a digest of the database's path. Earlier releases recorded none of them.
    target: str = ""
    schema: str = ""
    database: str = ""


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
    target: str = ""
    schema: str = ""
    database: str = ""

    @property
    def owner(self) -> Owner:
        freeze = (str(self.freeze_before or ""), self.allow_removals)
        return Owner(self.id, self.source, self.started_at, *freeze, self.target, self.schema, self.database)

    def knows(self, owner: Owner) -> bool:
        return owner.build_id == self.id or owner.build_id in self.known_ids

    def is_described_by(self, owner: Owner | None) -> bool:
        """Whether the record can stand for this build too, and so need not be written again."""
        if owner is None or not self.knows(owner):
            return False
        # A stateless worker has its database at another path each time.
        return owner == replace(
            self.owner, build_id=owner.build_id, started_at=owner.started_at, database=owner.database
        )

    def give_way_to(self, owner: Owner | None, published: str) -> None:
        """Raises LeftAlone unless this build may replace what that one published."""
        if owner is None or not owner.target or owner.source == DEMO or self.target == PRODUCTION:
            return
        is_same_database = self.knows(owner) and owner.database == self.database
        if owner.schema != self.schema or not (owner.target == self.target or is_same_database):
            raise LeftAlone(
                f"Left {published} alone: the target {owner.target} wrote there, from the schema {owner.schema}."
            )

    def is_stranger_to(self, owner: Owner) -> bool:
        """The demo's marts are anyone's. A lake's belong to that lake, and to its database if the lake moves."""
        if owner.source in (DEMO, self.source):
            return False
        return self.source == DEMO or not self.knows(owner)

    def is_overtaken_by(self, owner: Owner) -> bool:
        """Builds of one database take turns, so only those of another are ordered by the clock."""
        return not self.knows(owner) and owner.started_at > self.started_at
