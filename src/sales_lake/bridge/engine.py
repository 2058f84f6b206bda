"""The object that macros call."""

from datetime import date
from pathlib import Path
from typing import Any

from sales_lake import machine
from sales_lake.bridge import end, freeze, start
from sales_lake.bridge.materializations import Materializations
from sales_lake.engine import blocks, datasets, repeats
from sales_lake.engine.acceptance import id_fields
from sales_lake.engine.accepted_lookups import accept_lookups, over_accepted_lookups
from sales_lake.engine.configs import LazyView
from sales_lake.engine.state import CAUSES, REPORTED_SETTINGS
from sales_lake.errors import Refusal
from sales_lake.operations import advise, demo, reread, verify
from sales_lake.sources import absolute
from sales_lake.sql import name, patterns


class Engine(Materializations):
    quote = staticmethod(name)
    shown_path = staticmethod(datasets.shown_path)
    block_of = staticmethod(blocks.block_of)
    bitmap_of = staticmethod(blocks.bitmap_of)

    def start_build(self) -> None:
        start.start_build(self)

    def end_build(self, results: list[Any]) -> None:
        end.end_build(self, results)

    def temp_directory(self) -> str | None:
        """None where it is to stay. DuckDB refuses to set it again once it has spilled, even to the same folder."""
        if self.is_package and not self.settings.temp_directory:
            return None
        folder = self.spill_folder
        Path(folder).parent.mkdir(parents=True, exist_ok=True)
        return None if folder == self.session.value("select current_setting('temp_directory')") else folder

    @property
    def spill_folder(self) -> str:
        return absolute(self.settings.temp_directory or f"{self.target['path']}.tmp")

    def machine(self) -> dict[str, int]:
        return machine.resources(self.spill_folder)

    def bytes_of(self, size: str) -> int:
        return int(self.session.value("select parse_formatted_bytes(?)", size))

    def probe_repeats(self) -> str:
        with self.working():
            repeats.probe_repeats(self.lakes.each, self.project.named("int_file_days").relation)
        return ""

    def refuse_findings(self) -> str:
        end.refuse_findings(self)
        return ""

    def accepted(self) -> str:
        freeze.record_acceptance(self)
        accept_lookups(self.state, self.lakes.each)
        return ""

    def lazy_view(self, sql: str) -> str:
        if self.model.config_as(LazyView).lookups == "accepted":
            sql = over_accepted_lookups(self.state, sql)
        return super().lazy_view(sql)

    def mapped_fields(self) -> dict[str, list[str]]:
        """By source."""
        found = {}
        for mapping in self.mappings:
            fields = mapping.fields
            ids = id_fields(mapping.settings.columns, fields.is_line, fields.has_customers)
            found[mapping.settings.name] = sorted([*fields.columns, *ids])
        return found

    def causes(self) -> list[str]:
        """What has changed, other than files of sales, since days were last reported."""
        if not self.session.kind_of(str(self.state.schema), "marks"):
            return []
        before = REPORTED_SETTINGS.get(self.state)
        now = self.settings.shaping()
        known = [key for key in now if key in before]
        changed = [key for key in known if (before[key] or None) != (now[key] or None)]
        if (now["sales_freeze_before"] or "") >= (before.get("sales_freeze_before") or ""):
            changed = [key for key in changed if key != "sales_freeze_before"]  # Freezing more restates nothing.
        return sorted({*changed, *CAUSES.get(self.state)})

    def reported(self) -> str:
        """Keeps the rows behind this build's reports, in their transaction."""
        self.session.run(
            f"""
            insert into {self.state["reported_sales"]}
            select day, report_number, category, country, sales.net_revenue
            from {self.project.named("daily_sales").relation} as sales join {self.model.relation} using (day)
            where recorded_by = ?
            """,
            self.run.build_id,
        )
        REPORTED_SETTINGS.set(self.state, self.settings.shaping())
        CAUSES.set(self.state, [])
        return ""

    def lake_now(self, view: str) -> str:
        lakes = self.scratch_lakes(with_side_tables=view == "lake_sales")
        return f"({lakes.all_sales_rows() if view == 'lake_sales' else lakes.all_raw_rows(view == 'lake_batch')})"

    def newest_file_time(self) -> int | None:
        """Of the source whose newest file is the oldest, in microseconds since 1970."""
        newest = []
        for lake in self.lakes.each:
            files = lake.listings.look_at(lake.dataset).files
            times = {kind: [file.modified_us for file in files if file.kind == kind] for kind in ("data", "unsure")}
            newest.append(max(times["data"] or times["unsure"], default=0))
        return min(newest)

    @property
    def is_built(self) -> bool:
        return bool(self.session.kind_of(str(self.state.schema), "lake_sales"))

    def partition_keys(self) -> list[str]:
        return self.lakes.partition_keys() if self.is_built else []

    @property
    def can_analyse(self) -> bool:
        """`docs generate` compiles the analyses too, and should neither open the lake nor list its files."""
        return self.jinja["flags"].WHICH != "generate" and bool(self.earlier("stg_orders")) and self.is_built

    def file_patterns(self) -> str:
        sql = f"select location from {self.state['files']} where role = 'sales' and row_count > 0 order by all"
        return patterns(self.session.column(sql) if self.can_analyse else [])

    def analyzed_plan(self, query: str) -> str:
        if not self.can_analyse:
            return "{}"
        self.use_zone()
        return str(self.session.rows(f"explain (analyze, format json) {query}")[0][1])

    def verify(self, first_day: object, last_day: object) -> None:
        marts = verify.Marts(*map(self.built, verify.Marts._fields))
        # Frozen days keep their figures on purpose.
        first_open_day = max(as_day(first_day), self.frozen_before or self.settings.freeze_before or date.min)
        self.say(verify.verify(self.scratch_lakes().each, self.fields, marts, first_open_day, as_day(last_day)))

    def reread(self, first_day: object, last_day: object) -> None:
        count = reread.reread(
            self.state, self.built("int_gate"), as_day(first_day), as_day(last_day), self.run.build_id
        )
        self.say(f"The next build will read {count:,} file(s) again.")

    def check_files(self) -> None:
        reread.check_files(self.scratch_lakes(with_side_tables=False).each, self.say)

    def advise(self, minutes: object) -> None:
        for line in advise.advise(self.lakes_in(self.scratch_state()), self.state, self.source_name, minutes):
            self.say(line)

    def add_demo_orders(self) -> None:
        if not self.settings.is_demo:
            raise Refusal("add_demo_orders writes only to the demo lake, and sales_source names another.")
        demo.write_demo_lake(self.session, self.demo_root, self.demo_orders, self.say)
        self.say(demo.add_demo_orders(self.session, self.demo_root))


def as_day(given: object) -> date:
    try:
        return date.fromisoformat(str(given))
    except ValueError:
        raise Refusal(f'A day is written YYYY-MM-DD, not "{given}".') from None
