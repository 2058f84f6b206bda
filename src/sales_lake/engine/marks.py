"""Small facts that the engine remembers between builds. Each kind is declared once, with its type."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

from pydantic import TypeAdapter

from sales_lake.sql import Session


class Tables(Protocol):
    session: Session

    def __getitem__(self, table: str) -> str: ...


class Mark[Fact]:
    """A kind may have one fact, or one for each subject, such as a model. They are JSON in the table `marks`."""

    def __init__(self, kind: str, type: type[Fact], default: Callable[[], Fact] | None = None) -> None:
        """Until a fact is set it is `default()`, or else `type()`."""
        self.kind = kind
        self.type = type
        self.default = default or type

    @cached_property
    def adapter(self) -> TypeAdapter[Fact]:
        return TypeAdapter(self.type)

    def name_of(self, subject: str | None) -> str:
        return self.kind if subject is None else f"{self.kind} {subject}"

    def get(self, state: Tables, subject: str | None = None) -> Fact:
        stored = state.session.value(f"select value from {state['marks']} where name = ?", self.name_of(subject))
        return self.default() if stored in (None, "null") else self.adapter.validate_json(stored)

    def set(self, state: Tables, fact: Fact, subject: str | None = None) -> None:
        """It writes nothing if the fact is as it was."""
        row = (self.name_of(subject), self.adapter.dump_json(fact).decode())
        if not state.session.rows(f"from {state['marks']} where name = ? and value = ?", *row):
            self.forget(state, subject)
            state.session.run(f"insert into {state['marks']} values (?, ?)", *row)

    def forget(self, state: Tables, subject: str | None = None) -> None:
        state.session.run(f"delete from {state['marks']} where name = ?", self.name_of(subject))

    def subjects(self, state: Tables) -> list[str]:
        prefix = self.name_of("")
        names = state.session.column(f"select name from {state['marks']} where starts_with(name, ?)", prefix)
        return [name.removeprefix(prefix) for name in names]
