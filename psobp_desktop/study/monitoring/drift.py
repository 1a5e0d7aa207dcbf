"""The alarm on a model whose errors against the lab have drifted."""

import msgspec
import numpy as np

from psobp_desktop.analysis.health.check import reference_of
from psobp_desktop.analysis.health.classes import judge_classes
from psobp_desktop.analysis.health.judgement import FEWEST_FOR_GOOD, Health, judge
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.numerals import with_unit
from psobp_desktop.core.status import FLAG_WORDS, Flag
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.study.monitoring.alarms import AlarmKind, Board
from psobp_desktop.study.monitoring.classes import class_numbers
from psobp_desktop.study.monitoring.log import LogSeries
from psobp_desktop.study.runs.run import Run

_DRIFT_RESULTS = 200


def check_drift(series: LogSeries, run: Run, model_id: int, now: float) -> None:
    """Judge this model's newest errors against the lab as the health check does, and alarm as it would.

    A soft sensor is not blamed for rows on which it lacked history or a recent result.
    """
    board, specs = Board(series), run.model.target_specs
    for target, spec in enumerate(specs):
        newest = series.run(
            "SELECT p.model, p.predicted - s.value, s.value, p.chances"
            " FROM results s INDEXED BY results_by_time"
            " JOIN readings r ON r.id = s.reading JOIN predictions p"
            " ON (p.reading, p.revision, p.target, p.step) = (r.id, r.revision, s.target, 0)"
            " WHERE s.series = $series AND s.target = ? AND s.withdrawn IS NULL AND p.predicted IS NOT NULL"
            " AND NOT instr(coalesce(p.status, ''), ?) AND NOT instr(coalesce(p.status, ''), ?)"
            f" ORDER BY s.time DESC, s.id DESC LIMIT {_DRIFT_RESULTS}",
            spec.name,
            *(FLAG_WORDS[flag].en for flag in (Flag.STEADY, Flag.NO_RESULT)),
        )
        own, words = [cells for model, *cells in newest if model == model_id][::-1], None
        if len(own) >= FEWEST_FOR_GOOD // 2:
            errors, results, chances = zip(*own, strict=True)
            if head := run.model.class_head:
                by_class = np.array([list(msgspec.json.decode(cell).values()) for cell in chances])
                health, offset = judge_classes(run, class_numbers(head, results), by_class).health, 0.0
            else:
                judgement = judge(np.array(errors), reference_of(run, target), len(specs))
                health, offset = judgement.health, judgement.offset
            if health is Health.UNSURE:
                continue  # neither a reason to raise the alarm, nor one to end it
            words = _drift_words(spec, health, offset)
        board.set(AlarmKind.DRIFT, spec.name, words, now)


def _drift_words(spec: ColumnSpec, health: Health, offset: float) -> Text | None:
    size = with_unit(abs(offset), spec.unit)
    if health is Health.GOOD:
        return None
    if health is Health.RETRAIN:
        return text("The model is drifting: {name} is further from the lab than it was.", name=spec.name)
    if offset > 0:
        return text("The model is drifting: {name} is {size} above the lab.", name=spec.name, size=size)
    return text("The model is drifting: {name} is {size} below the lab.", name=spec.name, size=size)
