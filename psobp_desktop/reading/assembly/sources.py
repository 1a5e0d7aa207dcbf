"""The list of files, folders and sheets that make one table."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from psobp_desktop.core.table import JoinRule, ReadOptions


@dataclass(frozen=True)
class RowSource:
    """A file or a folder that gives rows."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class Join:
    """A file, folder or sheet that gives further columns."""

    path: Path | None  # None: a sheet of the very workbooks that give the rows
    options: ReadOptions = field(default_factory=ReadOptions)
    rule: JoinRule = field(default_factory=JoinRule)


@dataclass(frozen=True)
class Sources:
    """The sources of one table. A source's place counts through the parts, and then through the joins."""

    parts: tuple[RowSource, ...]
    joins: tuple[Join, ...] = ()

    def __post_init__(self) -> None:
        if not self.parts:
            raise ValueError("no source gives rows")

    @classmethod
    def of(cls, *paths: Path, options: ReadOptions | None = None) -> "Sources":
        return cls(tuple(RowSource(path, options or ReadOptions()) for path in paths))

    @property
    def main(self) -> Path:
        return self.parts[0].path

    @property
    def options(self) -> ReadOptions:
        return self.parts[0].options

    @property
    def all(self) -> tuple[RowSource | Join, ...]:
        return (*self.parts, *self.joins)

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(source.path for source in self.all if source.path))

    def with_paths(self, change: Callable[[Path], Path]) -> "Sources":
        return Sources(
            tuple(replace(part, path=change(part.path)) for part in self.parts),
            tuple(replace(join, path=change(join.path)) if join.path else join for join in self.joins),
        )

    def with_options(self, options: ReadOptions, place: int = 0) -> "Sources":
        """With other reading choices for a source. Parts that are read like the first one follow it."""
        if place >= len(self.parts):
            return self._with_join_changed(place, options=options)

        def changed(own_place: int, part: RowSource) -> RowSource:
            if own_place == place:
                return replace(part, options=options)
            if place == 0 and structs.replace(part.options, sheet=self.options.sheet) == self.options:
                return replace(part, options=structs.replace(options, sheet=part.options.sheet))
            return part

        return replace(self, parts=tuple(changed(*entry) for entry in enumerate(self.parts)))

    def on_sheet(self, sheet: str) -> "Sources":
        """With the rows from another sheet, and without the sheets that were joined to the former one."""
        elsewhere = tuple(join for join in self.joins if join.path)
        return replace(self, joins=elsewhere).with_options(ReadOptions(sheet=sheet))

    def with_rule(self, rule: JoinRule, place: int) -> "Sources":
        return self._with_join_changed(place, rule=rule)

    def _with_join_changed(self, place: int, **changes: object) -> "Sources":
        joins, own = list(self.joins), place - len(self.parts)
        joins[own] = replace(joins[own], **changes)  # type: ignore[arg-type]
        return replace(self, joins=tuple(joins))

    def adding(self, *more: RowSource | Join) -> "Sources":
        """With further sources. One that is there already is not added again."""
        parts, joins = list(self.parts), list(self.joins)
        for source in more:
            if isinstance(source, RowSource):
                if not any(_same_sheet(source, part) for part in parts):
                    parts.append(source)
                continue
            if source.path and source.path.resolve() == self.main.resolve():
                source = replace(source, path=None)
            if not any(_same_sheet(source, join) for join in joins):
                joins.append(source)
        return Sources(tuple(parts), tuple(joins))

    def without(self, place: int) -> "Sources":
        return Sources(
            tuple(part for own, part in enumerate(self.parts) if own != place),
            tuple(join for own, join in enumerate(self.joins, len(self.parts)) if own != place),
        )


def _same_sheet(first: RowSource | Join, second: RowSource | Join) -> bool:
    one, other = ((source.path and source.path.resolve(), source.options.sheet) for source in (first, second))
    return one == other
