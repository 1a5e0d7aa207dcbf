"""The stored form of a run: its model, its recipe, and the evidence on it.

All but the model is lenient, so a later release may add a key without a new format version.
"""

from datetime import datetime
from typing import Any

from psobp_desktop.analysis.importance import Importance
from psobp_desktop.core.findings import restored_finding, stored_finding
from psobp_desktop.core.table import JoinPlan, JoinRule, ReadOptions
from psobp_desktop.evaluation.by_step import StepScores
from psobp_desktop.evaluation.classes.evidence import ClassEvidence, ClassRows
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.record import Comparison, MethodResult
from psobp_desktop.evaluation.directions import DirectionCheck, Effect
from psobp_desktop.evaluation.evidence import (
    BiasCorrection,
    DataFacts,
    Downsizing,
    Leak,
    PartScores,
    Points,
    Simpler,
    TargetScores,
)
from psobp_desktop.evaluation.metrics import Scores
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.skill import Skill
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.features.columns.directions import Direction
from psobp_desktop.features.rows.edits import Correction, ManualEdits
from psobp_desktop.features.sensor.steps import GivenDynamics, SensorSteps, Span
from psobp_desktop.features.steps import Steps
from psobp_desktop.learners.settings import Settings, declared
from psobp_desktop.learners.stages import SizeTrial, Stage
from psobp_desktop.study.files.codecs import NUMBERS, TIMES, Converted, Many, Named, Plain, Record, checked
from psobp_desktop.study.files.model_schema import COLUMN, FORMULA, MODEL, RULE
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.runs.run import Run


def _by_name(settings: Settings) -> dict[str, Any]:
    return {name: item.value(settings) for name, item in declared().items()}


def _from_names(values: dict[str, Any]) -> Settings:
    settings = Settings()
    for name, item in declared().items():
        if name in values:
            settings = item.set_to(settings, checked(values[name], item.annotation))
    return settings


SETTINGS = Converted(Plain(dict[str, Any]), _by_name, _from_names)  # under the names that --set takes

READING = Record(
    ReadOptions,
    sheet=str,
    header_rows=int,
    cell_range=str,
    encoding=str,
    separator=str,
    decimal=str,
    date_order=str,
    zone=int,
    gap_codes=list[float],
    transpose=bool,
    pivot=bool,
    merge_spellings=bool,
    convert_units=bool,
    kinds=dict[str, str],
)

JOIN_RULE = Record(JoinRule, key=list[str], by_time=bool, age=float)
JOIN_PLAN = Record(JoinPlan, rule=JOIN_RULE, columns=list[str], options=READING, same_workbook=bool)

_SPAN = Record(Span, rows=float, seconds=float)
_SENSOR_STEPS = Record(
    SensorSteps, lab_delay=_SPAN, dynamics=Named(Record(GivenDynamics, dead_time=_SPAN, lag=_SPAN))
)

RECIPE = Record(
    Recipe,
    reading=READING,
    joins=Many(JOIN_PLAN),
    edits=Record(
        ManualEdits,
        corrections=Many(Record(Correction, row=int, column=str, typed=str)),
        excluded=list[tuple[int, int]],
        hard_test_rows=list[int],
    ),
    steps=Record(
        Steps,
        formulas=Many(FORMULA),
        rules=Many(RULE),
        lags=dict[str, list[int]],
        horizon=int,
        forecast=int,
        window=float,
        delay=float,
        soft_sensor=_SENSOR_STEPS,
    ),
    roles=dict[str, str],
    known=list[str],
    directions=Many(Record(Direction, column=str, target=str, sign=int)),
    settings=SETTINGS,
)

PLAN = Record(
    Comparing,
    methods=list[str],
    repeats=int,
    scheme=str,
    folds=int,
    train_rows=int,
    test_rows=int,
    step_rows=int,
    sizes=int,
    all_rows=bool,
)

FINDING = Converted(Plain(dict[str, Any]), stored_finding, restored_finding)


COMPARISON = Record(
    Comparison,
    recipe=RECIPE,
    plan=PLAN,
    source=str,
    fingerprint=str,
    split=str,
    targets=Many(COLUMN),
    row_count=int,
    kept_out=int,
    split_rows=list[tuple[int, int]],
    results=Many(
        Record(
            MethodResult,
            method=str,
            figures=NUMBERS,
            seconds=float,
            swarm_curve=NUMBERS,
            bp_curve=NUMBERS,
            predicted=NUMBERS,
        )
    ),
    differences=NUMBERS,
    p_values=NUMBERS,
    of_classes=bool,
    margins=NUMBERS,
    measured=NUMBERS,
)

_STAGE = Record(
    Stage, curves=NUMBERS, best_step=int, ending=str, seconds=float, evaluations=int, watched=NUMBERS
)

_FIGURES = ("rmse", "mae", "bias", "r2", "r", "slope", "intercept", "rpe", "mape")
_SCORES = Record(Scores, rows=int, zero_rows=int, **dict.fromkeys(_FIGURES, float))
_PART_SCORES = Record(PartScores, training=_SCORES, validation=_SCORES, test=_SCORES, all=_SCORES)

_CLASS_ROWS = Record(ClassRows, rows=NUMBERS, actual=NUMBERS, probabilities=NUMBERS, groups=NUMBERS)

TOLERANCES = Plain(dict[str, Tolerance])

RUN = Record(
    Run,
    created=datetime,
    app_version=str,
    model=MODEL,
    recipe=RECIPE,
    data=Record(
        DataFacts,
        source=str,
        fingerprint=str,
        split=str,
        part_rows=list[int],
        folds=int,
        notices=Many(FINDING),
        leaks=Many(Record(Leak, target=str, inputs=list[str], reason=FINDING)),
    ),
    swarm=_STAGE,
    bp=_STAGE,
    sizes=Many(Record(SizeTrial, hidden=list[int], validation_error=float)),
    notes=Many(FINDING),
    stopped=bool,
    refitted=bool,
    seconds=float,
    scores=Many(
        Record(
            TargetScores,
            model=_PART_SCORES,
            linear=_PART_SCORES,
            baselines=dict[str, float],
            skill=Record(Skill, p_value=float, effective_rows=float, worst_rmse=float),
            coverage=float,
            half_width=float,
            last_value_p=float,
            running_r2=float,
            by_step=Record(
                StepScores,
                rmse=NUMBERS,
                naive=Named(NUMBERS),
                coverage=NUMBERS,
                half_width=NUMBERS,
                p_value=float,
            ),
        )
    ),
    classes=Record(
        ClassEvidence,
        training=_CLASS_ROWS,
        validation=_CLASS_ROWS,
        test=_CLASS_ROWS,
        logistic=NUMBERS,
        class_rows=list[int],
    ),
    points=Record(
        Points,
        rows=NUMBERS,
        parts=NUMBERS,
        times=TIMES,
        measured=NUMBERS,
        predicted=NUMBERS,
        out_of_fold=NUMBERS,
        cross_validated=NUMBERS,
        extremes=NUMBERS,
        levels=NUMBERS,
        series=NUMBERS,
    ),
    typical_inputs=NUMBERS,
    seen_rows=NUMBERS,
    corrections=Many(Record(BiasCorrection, made=datetime, source=str, shifts=list[float])),
    direction_checks=Many(
        Record(
            DirectionCheck,
            target=str,
            effects=Many(Record(Effect, column=str, sign=int, obeying=float, free=float, margin=float)),
            rows=int,
            rmse=float,
            free_rmse=float,
            is_costly=bool,
        )
    ),
    tolerances=TOLERANCES,
    simpler=Record(
        Simpler, changes=dict[str, str], rmse=list[float], run_rmse=list[float], equations=list[str]
    ),
    downsized=Record(Downsizing, asked=SETTINGS, full_kb=float, full_rmse=list[float]),
    importance=Record(
        Importance, rises=NUMBERS, margins=NUMBERS, varied=NUMBERS, rows=int, shuffles=int, part=int
    ),
    comparison=COMPARISON,
    report_title=str,
    export_names=dict[str, str],
    monitoring=Record(
        Setup,
        source=str,
        lab=str,
        log=str,
        reading=READING,
        lab_reading=READING,
        id_column=str,
        stale_after=float,
    ),
)
