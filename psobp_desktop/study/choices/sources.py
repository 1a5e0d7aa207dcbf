"""The sources of a table as the command's options or Python's arguments give them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import require_columns
from psobp_desktop.core.table import JoinRule, ReadOptions, Table
from psobp_desktop.features.time_order.durations import parse_duration
from psobp_desktop.reading.assembly.assembling import read_sources
from psobp_desktop.reading.assembly.sheets import fitting_sheets, unused_sheets
from psobp_desktop.reading.assembly.sources import Join, RowSource, Sources
from psobp_desktop.reading.choices import with_choices, with_kind
from psobp_desktop.reading.doubts import require_settled
from psobp_desktop.study.new_rows.model_reading import read_for, read_to_predict
from psobp_desktop.study.runs.run import Run


@dataclass(frozen=True)
class FurtherSource:
    """A file or folder to append or join, with entries such as ("sheet", "Lab") or ("key", "heat")."""

    path: Path
    entries: Sequence[tuple[str, str]] = ()

    def part(self) -> RowSource:
        return RowSource(self.path, _options(self.entries))

    def join(self) -> Join:
        given = dict(self.entries)
        keys = [typed for name, typed in self.entries if name == "key"]
        by_time = given.get("time", "").lower()
        if by_time not in ("", "yes", "no"):
            raise UserError(text("{label} cannot be “{value}”.", label="time", value=by_time))
        rule = JoinRule(
            key=tuple(key for key in keys if key not in ("", "none")) if keys else None,
            by_time=by_time == "yes" if by_time else None,
            age=parse_duration(given.get("hold", "")) or None,
        )
        rest = [(name, typed) for name, typed in self.entries if name not in ("key", "time", "hold")]
        return Join(self.path, _options(rest), rule)


def _options(entries: Sequence[tuple[str, str]]) -> ReadOptions:
    options = ReadOptions()
    for name, typed in entries:
        if name == "sheet":
            options = structs.replace(options, sheet=typed)
        elif name == "kind":
            options = with_kind(options, *typed.rpartition("=")[::2])
        else:
            options = with_choices(options, {name: typed})
    return options


@dataclass(frozen=True, kw_only=True)
class SourceChoices:
    """How to read a file or folder, and which others to add to it."""

    sheet: str | None = None
    read: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    append: Sequence[FurtherSource] = ()
    join: Sequence[FurtherSource] = ()
    all_sheets: bool = False

    @property
    def only_appends(self) -> bool:
        return replace(self, append=()) == SourceChoices()

    def options(self, before: ReadOptions | None = None) -> ReadOptions:
        options = with_choices(before or ReadOptions(), self.read)
        for name, kind in self.kinds.items():
            options = with_kind(options, name, kind)
        return structs.replace(options, sheet=self.sheet or options.sheet)

    def added_to(self, sources: Sources) -> Sources:
        """The sources with these choices. One that is among them is not added again."""
        sources = sources.with_options(self.options(sources.options))
        sources = sources.adding(*(more.part() for more in self.append), *(more.join() for more in self.join))
        if self.all_sheets:
            table = read_sources(sources)
            sources = sources.with_options(structs.replace(sources.options, sheet=table.options.sheet))
            sources = sources.adding(*fitting_sheets(sources, table, unused_sheets(sources, table)))
        return sources

    def assembled(
        self, path: Path, run: Run | None = None, to_predict: bool = False
    ) -> tuple[Sources, Table]:
        """The sources that begin with `path`, and their table, read for the model if one is given."""
        sources = self.added_to(Sources.of(path))
        read = read_to_predict if to_predict else read_for
        sources, table = read(run, sources) if run else (sources, read_sources(sources))
        require_columns(table, list(self.kinds))
        require_settled(table, (spec.name for spec in run.model.known_specs) if run else ())
        return sources, table
