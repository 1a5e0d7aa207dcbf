"""A soft sensor as a block with state: what surrounds the skeleton soft_sensor.txt, and its constants.

That skeleton does scan by scan, and in fixed memory, what `model.sensor` does for a table.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from psobp_desktop.codegen.dialect import Dialect
from psobp_desktop.codegen.program import CheckRow, NumberInput, Program
from psobp_desktop.codegen.source import skeleton
from psobp_desktop.codegen.translation import Constant, Syntax, Translation
from psobp_desktop.core.language import _
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.status import Flag
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.engine import kalman
from psobp_desktop.features.sensor.dynamics import SHORTEST_BREAK, Dynamics, longest_pause
from psobp_desktop.features.sensor.process_log import SoftSensor
from psobp_desktop.features.sensor.steps import is_dated
from psobp_desktop.model import corrector
from psobp_desktop.model.corrector import LabResultFate
from psobp_desktop.model.heads import Z_90, Head
from psobp_desktop.model.model import Model
from psobp_desktop.model.ops import Opcode, OpList, weighted_sum
from psobp_desktop.model.prediction import advance
from psobp_desktop.model.sensor import STALE_AGES, START, take_result

OUTCOMES = {
    LabResultFate.USED: 1,
    LabResultFate.SET_ASIDE: 2,
    LabResultFate.STEP: 3,
    LabResultFate.NO_READING: 4,
}

_CLOSEST = 2 / 3  # in steps: stored readings are never closer than this
_DELAYS_KEPT = 3
_FEWEST_KEPT = 100  # readings
_UNBOUNDED = 3e38


@dataclass(frozen=True)
class SensorBlock:
    """A program that remembers. Its check rows are scans a step apart, with a lab result before the last."""

    program: Program
    constants: dict[str, Constant]
    step: float
    check_results: list[float]  # for each target, on a sample that was taken at the first scan

    @property
    def feeds(self) -> list[NumberInput]:
        """The inputs that pass through the memory, in the order in which it holds them."""
        return [entry for entry in self.program.inputs if isinstance(entry, NumberInput)]

    def translated(self, syntax: Syntax) -> Translation:
        return Translation(skeleton("soft_sensor"), self.constants, syntax)

    def reading(self, dialect: Dialect, routine: Translation) -> list[str]:
        """The lines that check the raw inputs, pass them through the memory, and make features of them."""

        def field(name: str) -> Callable[[NumberInput], str]:
            return lambda entry: f"{dialect.field.format(name)}[{self.feeds.index(entry)}]"

        lines = []
        for entry in self.feeds:
            lines += dialect.raw(self.program.port(entry), field("readings")(entry), field("known")(entry))
        remembered = replace(dialect, read=field("readings"), valid=field("known"))
        return [*lines, *routine.called("respond"), *remembered.reading(self.program)]

    def correcting(self, dialect: Dialect, routine: Translation) -> list[str]:
        """The lines that follow the ops."""
        lacks = (dialect.lacks_flag.format(int(flag)) for flag in (Flag.NO_PREDICTION, Flag.RULE))
        lines = routine.called("correct", dialect.values, *lacks)
        for flag, name in ((Flag.STEADY, "steady"), (Flag.NO_RESULT, "lacks_result")):
            lines += dialect.if_lines((dialect.field.format(name), [dialect.flag.format(int(flag))]))
        return [*lines, *routine.called("store")]

    @property
    def scan_operations(self) -> int:
        """Roughly what a scan adds to the ops' arithmetic."""
        filters = [own.bank.variances for own in self.program.run.model.correctors]
        return sum(own.size * (2 * own.shape[1] + 20) for own in filters) + 30 * len(self.feeds)

    def usage(self) -> list[str]:
        derivation = self.program.run.model.derivation
        if is_dated(derivation.time_column):
            unit = _("Times are in seconds.")
        elif derivation.time_column:
            unit = _("Times are in the unit of {name}.", name=derivation.time_column.name)
        else:
            unit = _("Times are counted in rows of the training data.")
        return [
            _("A soft sensor: give it raw readings each scan, with the time elapsed since the last."),
            unit,
            _(
                "It stores a reading every {step}, and takes a lab result whose sample is up to {age} old.",
                step=plain(self.step),
                age=plain(self.step * _kept_readings(self.program.run.model)),
            ),
            _("A result's outcome: 1 used, 2 set aside as wild, 3 followed as a step, 4 no usable reading."),
            _("It forgets at a restart unless its memory is retained. Each production line needs its own."),
        ]


def sensor_block(program: Program) -> SensorBlock | None:
    """The block with state, if the program's model is a soft sensor."""
    model = program.run.model
    if not model.correctors:
        return None
    timing, ops = _timing(model), model.lower()
    width = max(own.width for own in model.correctors)
    sources = [_add_regressors(model, target, width, ops) for target in range(len(model.heads))]
    constants = {
        **_dynamics(model, timing),
        **_filters(model, width, timing.step),
        **_scales(model.heads),
        "SOURCES": sources,
        "OWN_REACHES": ops.reaches,
        "PLACES": ops.results,
    }
    checks, results = _check_scans(program, timing)
    return SensorBlock(
        replace(program, op_list=ops, checks=checks, stateful=True), constants, timing.step, results
    )


def _timing(model: Model) -> SoftSensor:
    assert model.derivation.soft_sensor is not None
    return model.derivation.soft_sensor


def _kept_readings(model: Model) -> int:
    """How many readings wait for a lab result. They take most of the memory, so the app keeps more."""
    timing = _timing(model)
    span = max(_DELAYS_KEPT * timing.lab_delay, *(own.usual_age for own in model.correctors))
    return max(_FEWEST_KEPT, math.ceil(span / timing.step))


def _add_regressors(model: Model, target: int, width: int, ops: OpList) -> int:
    """Add ops for a corrector's regressors and then the gaps' margin, and give the place of the first."""
    own, margins = model.correctors[target], model.heads[target].interval.gap_margins
    # The regressors are linear in the features and the output, so unit vectors give their weights.
    count = model.features.width
    offsets = own.regressors(np.zeros((1, count)), np.zeros(1))[0]
    by_output = own.regressors(np.zeros((1, count)), np.ones(1))[0] - offsets
    by_feature = own.regressors(np.eye(count), np.zeros(count)) - offsets
    added = [
        weighted_sum(Opcode.SUM, ops.means[target], [gain], offset)
        if gain
        else weighted_sum(Opcode.SUM, ops.first_feature, weights, offset)
        for gain, weights, offset in zip(by_output, by_feature.T, offsets, strict=True)
    ]
    added += [weighted_sum(Opcode.SUM, 0, [0], 0)] * (width - own.width)
    return ops.add([*added, weighted_sum(Opcode.SUM, ops.first_doubt, margins or [0], 0)])


def _dynamics(model: Model, timing: SoftSensor) -> dict[str, Constant]:
    step = timing.step
    numbers = (feed for feed in model.derivation.feeds if feed.source.kind is Kind.NUMBER)
    every = [feed.dynamics or Dynamics() for feed in numbers] or [Dynamics()]  # no array may be empty
    depths = [int(own.dead_time / step / _CLOSEST) + 3 for own in every]
    return {
        "PERIOD": float(step),
        "PAUSE": longest_pause(every, step) / step,
        "NEAR": float(SHORTEST_BREAK),
        "SETTLING": max(own.settling_time for own in every) / step,
        "LONGEST": 1e7,
        "SLOTS": max(_kept_readings(model) + 2, *depths),
        "FEEDS": len(every),
        "DEAD_TIMES": [own.dead_time / step for own in every],
        "LAGS": [own.lag / step for own in every],
        "TRAILS": np.cumsum([0, *depths]).tolist(),
    }


def _filters(model: Model, width: int, step: float) -> dict[str, Constant]:
    correctors, filters = model.correctors, len(model.correctors[0].noises)

    def joined(part: Callable[[corrector.Corrector], np.ndarray]) -> list[float]:
        return np.concatenate([part(own).ravel() for own in correctors], dtype=float).tolist()

    def widened(values: np.ndarray, filler: float) -> np.ndarray:
        return np.pad(values, ((0, 0), (0, width - values.shape[1])), constant_values=filler)

    return {
        "TARGET_COUNT": len(correctors),
        "FILTERS": filters,
        "WIDTH": width,
        "RECORD": width + 2 + filters,  # the regressors, then the value, its reach and each filter's own
        "TRUSTS": joined(lambda own: own.bank.trusts),
        "DRIFTS": joined(lambda own: widened(own.bank.variances, 0)),
        "LIFETIMES": joined(lambda own: widened(own.bank.lifetimes / step, 1)),
        "FIRST_NOISES": joined(lambda own: own.noises),
        "FIRST_ERRORS": joined(lambda own: own.errors),
        "USUAL_AGES": [float(own.usual_age / step) for own in correctors],
        "STALE_AGES": float(STALE_AGES),
        "BIAS": kalman.BIAS,
        "GAIN": kalman.GAIN,
        "RECENT": kalman.RECENT,
        "WILD": kalman.WILD,
        "SHARPNESS": float(corrector.SHARPNESS),
        "MISS_RATE": corrector.MISS_RATE,
        "REACH_STEP": corrector.REACH_STEP,
        "LEAST_REACH": corrector.REACHES[0],
        "MOST_REACH": corrector.REACHES[1],
        "STEP_AGREEMENT": corrector.STEP_AGREEMENT,
        "Z_90": Z_90,
        "USED": OUTCOMES[LabResultFate.USED],
        "SET_ASIDE": OUTCOMES[LabResultFate.SET_ASIDE],
        "FOLLOWED": OUTCOMES[LabResultFate.STEP],
        "NO_READING": OUTCOMES[LabResultFate.NO_READING],
        # With scaled inputs below WILDEST, and the state below HIGHEST, 32 bits cannot overflow.
        "TINY": 1e-12,
        "WILDEST": 1e4,
        "HIGHEST": 1e6,
        "LARGEST_RESULT": 1e25,
        "LOWEST_LOG": math.log(1e-300),
    }


def _scales(heads: tuple[Head, ...]) -> dict[str, Constant]:
    """The constants between the members' outputs and the targets' units. A top of 0 means no logarithm."""
    ends = np.clip([head.shifted_bounds.ends for head in heads], -_UNBOUNDED, _UNBOUNDED)
    columns = {
        "CENTRES": [(head.logarithm or head.target).centre for head in heads],
        "SPREADS": [(head.logarithm or head.target).spread for head in heads],
        "TOPS": [head.logarithm.top if head.logarithm else 0 for head in heads],
        "OFFSETS": [head.logarithm.offset if head.logarithm else 0 for head in heads],
        "BIASES": [head.bias for head in heads],
        "SHIFTS": [head.shift for head in heads],
        "FLOORS": list(ends[:, 0]),
        "ROOFS": list(ends[:, 1]),
    }
    return {name: [float(value) for value in values] for name, values in columns.items()}


def _check_scans(program: Program, timing: SoftSensor) -> tuple[list[CheckRow], list[float]]:
    """The check rows with what the app makes of them as a log, and the lab results that it is given."""
    model, step = program.run.model, timing.step
    time_column = ColumnSpec(name="\0", kind=Kind.NUMBER)  # no column has this name
    derivation = structs.replace(
        model.derivation,
        time_column=time_column,
        group=None,
        soft_sensor=structs.replace(timing, by_group=False),
    )
    model = structs.replace(model, features=structs.replace(model.features, derivation=derivation))
    first = program.checks[0].results
    results = [(predicted + high) / 2 for predicted, high in zip(first[::3], first[2::3], strict=True)]
    state, checks = START, []
    for scan, check in enumerate(program.checks):
        for target, result in enumerate(results if check is program.checks[-1] else ()):
            state, _outcome = take_result(model, state, target, 0.0, result)
        columns = [
            Column(
                entry.item.spec, np.array([value], dtype=float if isinstance(entry, NumberInput) else object)
            )
            for entry, value in program.given(check)
        ]
        state, found = advance(
            model, state, Table([*columns, Column(time_column, np.array([scan * step], float))])
        )
        ends = np.vstack([found.predicted, found.low, found.high])
        checks.append(CheckRow(check.inputs, ends.T.ravel().tolist()))
    return checks, results
