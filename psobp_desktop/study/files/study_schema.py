"""The stored form of a study."""

from pathlib import Path

import msgspec

from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.reading.assembly.sources import Join, RowSource, Sources
from psobp_desktop.study.files.codecs import Converted, Many, Plain, Record, StrictRecord
from psobp_desktop.study.files.model_schema import LIMITS
from psobp_desktop.study.files.run_schema import COMPARISON, JOIN_RULE, PLAN, READING, RECIPE, RUN, TOLERANCES
from psobp_desktop.study.files.table_schema import TABLE
from psobp_desktop.study.study import KeptRun, Specifications


class StoredStudy(msgspec.Struct, frozen=True, kw_only=True):
    """A `Study` without what follows from the rest, and with the folder that it was saved in."""

    folder: Path
    sources: Sources | None
    as_read: Table
    table_id: str
    recipe: Recipe
    plan: Comparing
    specifications: Specifications
    title: str
    grade_column: str = ""
    runs: tuple[KeptRun, ...]
    comparisons: tuple[Comparison, ...]
    last_number: int
    chosen_number: int = 0


_PATH = Converted(Plain(str), Path.as_posix, Path)

# It is strict, since to open and save a study must not drop a part of somebody's work.
STUDY = StrictRecord(
    StoredStudy,
    folder=_PATH,
    sources=StrictRecord(
        Sources,
        parts=Many(StrictRecord(RowSource, path=_PATH, options=READING)),
        joins=Many(StrictRecord(Join, path=_PATH, options=READING, rule=JOIN_RULE)),
    ),
    as_read=TABLE,
    table_id=str,
    recipe=RECIPE,
    plan=PLAN,
    specifications=StrictRecord(
        Specifications,
        goals=dict[str, str],
        present=dict[str, str],
        steps=dict[str, str],
        formulas=dict[str, str],
        axes=list[tuple[str, str]],
        future=dict[str, dict[str, str]],
        limits=LIMITS,
        tolerances=TOLERANCES,
    ),
    title=str,
    grade_column=str,
    runs=Many(
        Record(
            KeptRun,
            number=int,
            run=RUN,
            name=str,
            note=str,
            table_id=str,
            predecessor=int,
            path=_PATH,
            edited=bool,
        )
    ),
    comparisons=Many(COMPARISON),
    last_number=int,
    chosen_number=int,
)
