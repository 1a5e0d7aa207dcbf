"""The one form of model that every method makes, and that every prediction and export reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event

import msgspec
import numpy as np

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.sampling import are_positions, blocks
from psobp_desktop.core.table import Column, ColumnSpec
from psobp_desktop.engine.threads import ordered_map
from psobp_desktop.engine.transforms import InputTransform
from psobp_desktop.features.columns.constants import Constant
from psobp_desktop.features.derivation import Derivation
from psobp_desktop.features.encoding import Input, Quantity
from psobp_desktop.features.forecast.inputs import Anchors
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.corrector import Corrector
from psobp_desktop.model.description import Description
from psobp_desktop.model.domain import ApplicabilityDomain
from psobp_desktop.model.features import Features
from psobp_desktop.model.heads import Head
from psobp_desktop.model.limits import Limits
from psobp_desktop.model.members import Member
from psobp_desktop.model.ops import OpList
from psobp_desktop.model.refinement import Refinement
from psobp_desktop.model.transforms import describe_transform, lower_transform

NOT_FOR_FORECASTS = text(
    "This does not apply to a forecast, which reads a whole history and not one row of inputs. "
    "To try a plan, enter it in the future rows of a file and predict."
)

NOT_FOR_CLASSES = text("This does not apply to a model that predicts classes.")

_BLOCK_ROWS = 4096


class Adjustable(msgspec.Struct, frozen=True):
    """A column that the plant can set, within its operating limits if it has any."""

    name: str
    limits: Range = Range()


@dataclass(frozen=True)
class Estimate:
    """Predictions with the ends of their 90% intervals. Each array is (rows, outputs).

    A classifier has an output for each class: its probability, which is both ends too.
    """

    predicted: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Model(msgspec.Struct, frozen=True):
    """A fitted model: features, then members, then a head for each target, which reads the members' mean.

    Rows are given as codes, (rows, inputs): numbers in their own units, and categories by their level.
    Of a soft sensor, `predict` gives the steady state without lab results; see `model.sensor`.
    A classifier has one target. Its `class_head` stands in place of `heads`, and reads an output a class.
    """

    features: Features
    members: tuple[Member, ...]
    heads: tuple[Head, ...]
    transforms: tuple[InputTransform, ...] = ()
    domain: ApplicabilityDomain | None = None
    adjustable: tuple[Adjustable, ...] = ()  # none until the user marks some
    constants: tuple[Constant, ...] = ()
    limits: Limits = {}  # of the specification
    correctors: tuple[Corrector, ...] = ()  # of a soft sensor, for each target
    refinements: tuple[Refinement, ...] = ()  # of a forecast, one for each target
    class_head: ClassHead | None = None

    def __post_init__(self) -> None:
        width, shares = self.features.width, np.zeros(self.output_count)
        widths = {None: width} | {number: item.mix.shape[1] for number, item in enumerate(self.transforms)}
        fits = all(len(transform.mix) == width + 1 for transform in self.transforms)
        fits &= self.domain is None or are_positions(self.domain.kept, width)
        fits &= all(len(head.interval.gap_margins) in (0, len(self.inputs)) for head in self.heads)
        fits &= all(len(head.interval.category_margins) in (0, width) for head in self.heads)
        fits &= not (self.class_head and (self.heads or self.limits))
        if self.correctors:
            fits &= self.derivation.soft_sensor is not None and len(self.correctors) == len(self.heads)
            fits &= all(len(corrector.centre) == width for corrector in self.correctors)
        plan = self.derivation.forecast
        steps = [plan.steps] * len(plan.targets) if plan else []
        fits &= [len(own.intervals) for own in self.refinements] == steps
        fits &= not plan or [len(own.weights) for own in plan.targets] == steps
        fits &= len(steps) in (0, len(self.heads))
        for member in self.members:
            shares[member.outputs] += member.share
            fits &= member.reads(widths.get(member.transform, -1)) and 0 < member.outputs.stop <= len(shares)
        if not fits or not np.allclose(shares, 1):
            raise ValueError("the members do not fit the columns")

    @property
    def derivation(self) -> Derivation:
        return self.features.derivation

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.features.inputs

    @property
    def given_inputs(self) -> Sequence[Input]:
        """The inputs as a user knows them: of a forecast or a soft sensor, each of its columns once."""
        if plan := self.derivation.forecast:
            return (*plan.past, *plan.known)
        if not self.derivation.soft_sensor:
            return self.inputs
        columns: dict[str, Input] = {}
        for feed, item in zip(self.derivation.feeds, self.inputs, strict=True):
            first = columns.setdefault(feed.source.name, item)
            if isinstance(first, Quantity) and isinstance(item, Quantity):
                low, high = min(first.low, item.low), max(first.high, item.high)
                columns[feed.source.name] = msgspec.structs.replace(
                    first, spec=feed.source, low=low, high=high
                )
        return tuple(columns.values())

    @property
    def targets(self) -> list[Quantity]:
        self.refuse_if_classes()
        return [head.target for head in self.heads]

    @property
    def output_count(self) -> int:
        return len(self.class_head.classes) if self.class_head else len(self.heads)

    @property
    def output_names(self) -> list[str]:
        return self.class_head.probability_names if self.class_head else [t.spec.name for t in self.targets]

    @property
    def input_specs(self) -> list[ColumnSpec]:
        return [item.spec for item in self.inputs]

    @property
    def target_specs(self) -> list[ColumnSpec]:
        return [self.class_head.classes.spec] if self.class_head else [item.spec for item in self.targets]

    @property
    def known_specs(self) -> list[ColumnSpec]:
        """Every column that the model may meet in a file, to read the file by."""
        derivation = self.derivation
        specs = [*derivation.sources, *self.input_specs, *derivation.rule_columns, *derivation.operands]
        if any(rule.looks_back for rule in derivation.rules):
            specs += filter(None, [derivation.time_column, derivation.group])
        specs += [derivation.time_column] if derivation.soft_sensor and derivation.time_column else []
        specs += [constant.spec for constant in self.constants]
        return list({spec.name: spec for spec in [*self.target_specs, *specs]}.values())

    @property
    def weight_count(self) -> int:
        return sum(part.weight_count for parts in (self.members, self.transforms) for part in parts)

    def codes(self, columns: Sequence[Column], rows: np.ndarray | slice) -> np.ndarray:
        """Some rows of the derived input columns, as codes."""
        return self.features.codes(columns, rows)

    def predict(self, codes: np.ndarray) -> Estimate:
        return self.estimate(self.ensemble(codes))

    def predict_rows(
        self, columns: Sequence[Column], rows: np.ndarray, stop: Event | None = None
    ) -> Estimate:
        """Like `predict`, for any number of rows of the derived input columns."""
        return self.estimate(self.ensemble_on(columns, rows, stop))

    def novelty_score(self, codes: np.ndarray) -> np.ndarray:
        """For each row, how far it is from the training rows. Above 1, it is unlike them."""
        score = self.domain.novelty_score(self.features.unscaled(codes)) if self.domain else 0.0
        return np.maximum(score, self.features.formula_novelty(codes))

    @np.errstate(over="ignore", invalid="ignore")
    def ensemble(self, codes: np.ndarray) -> np.ndarray:
        """(3, rows, outputs): the members' mean and standard deviation, and the interval's extra margin."""
        mean, std = self.mean_and_std(features := self.features.apply(codes))
        if self.refinements:
            return self._refined(codes, mean)
        if self.class_head:
            return np.array([mean, std, np.zeros_like(mean)])
        doubts = self.features.doubts(codes)
        extras = np.column_stack([head.interval.extra(doubts, features) for head in self.heads])
        return np.array([mean, std, extras])

    def mean_and_std(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The members' mean and standard deviation, each (rows, outputs), from the scaled features."""
        seen = {None: features} | {at: item.apply(features) for at, item in enumerate(self.transforms)}
        outputs = [member.apply(seen[member.transform]) for member in self.members]
        mean, variance = np.zeros((2, len(features), self.output_count))
        for member, output in zip(self.members, outputs, strict=True):
            mean[:, member.outputs] += member.share * output
        for member, output in zip(self.members, outputs, strict=True):
            variance[:, member.outputs] += member.share * (output - mean[:, member.outputs]) ** 2
        return mean, np.sqrt(variance)

    def _refined(self, codes: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """A forecast's `ensemble`, in which each step's interval takes the place of the extra margin."""
        anchors, found = Anchors.of(codes, len(self.heads)), np.zeros((3, *mean.shape))
        for target, (head, own) in enumerate(zip(self.heads, self.refinements, strict=True)):
            forecast = own.forecast(anchors, target, mean[:, target])
            reach = own.reach(anchors, target, forecast) / head.target.spread
            # Far below a floor, both ends of the interval would otherwise lie on it.
            found[0, :, target] = head.encode(np.clip(forecast, *head.bounds.ends))
            found[2, :, target] = np.sqrt(np.maximum(reach**2 - head.interval.margins[0] ** 2, 0))
        return found

    def refuse_if_classes(self) -> None:
        """Refuse a classifier, where a number is needed as the target."""
        if self.class_head:
            raise UserError(NOT_FOR_CLASSES)

    def refuse_if_forecast(self) -> None:
        """Refuse a forecast, where single inputs are to be moved or shuffled."""
        if self.refinements:
            raise UserError(NOT_FOR_FORECASTS)

    def ensemble_on(
        self, columns: Sequence[Column], rows: np.ndarray, stop: Event | None = None
    ) -> np.ndarray:
        """Like `ensemble`, for any number of rows of the derived input columns."""
        ensemble = np.empty((3, len(rows), self.output_count))

        def work(block: slice) -> None:
            ensemble[:, block] = self.ensemble(self.codes(columns, rows[block]))

        list(ordered_map(work, row_blocks(len(rows), stop)))
        return ensemble

    @np.errstate(over="ignore", invalid="ignore")
    def estimate(self, ensemble: np.ndarray) -> Estimate:
        """What the heads make of an `ensemble`."""
        if self.class_head:
            return Estimate(*np.array([self.class_head.apply(ensemble[0])] * 3))
        results = [head.apply(*ensemble[..., output]) for output, head in enumerate(self.heads)]
        return Estimate(*np.stack(results, axis=-1))

    def lower(self) -> OpList:
        """The whole model as the ops that every export runs."""
        if self.refinements:
            raise UserError(
                text(
                    "A forecast reads a long history, which this export cannot keep. "
                    "Use the model file, or export a model that was trained with lags and a horizon."
                )
            )
        ops = self.features.lower()
        firsts = {None: ops.first_feature} | {
            number: lower_transform(item, ops) for number, item in enumerate(self.transforms)
        }
        last_ops = [(member, member.lower(ops, firsts[member.transform])) for member in self.members]
        outputs, shares = [], []
        for output in range(self.output_count):
            own = [(m, last) for m, last in last_ops if m.outputs.start <= output < m.outputs.stop]
            outputs.append([last[output - member.first_output] for member, last in own])
            shares.append([member.share for member, _last in own])
        for head, lasts, weights in zip(self.heads, outputs, shares, strict=False):
            ops.results.append(head.lower(ops, lasts, weights))
        if self.class_head:
            ops.results.append(self.class_head.lower(ops, outputs, shares))
        return ops

    def describe(self) -> list[Text]:
        """The rules that lead to the members, and from them to a prediction."""
        rules = self.features.describe()
        if self.refinements:
            pairs = zip(self.refinements, self.target_specs, strict=True)
            rules += [own.describe(spec.name) for own, spec in pairs]
        else:
            rules += [rule for head in self.heads for rule in head.describe()]
        rules += self.class_head.describe() if self.class_head else []
        if len(self.members) > 1:
            rules.append(
                text(
                    "A target's output is the sum of its members' outputs, each times the share in its title."
                )
            )
        return list(dict.fromkeys(rules))

    def describe_member(self, member: Member) -> Description:
        """A member's numbers, from the scaled features on."""
        names, outputs = self.features.names, self.output_names[member.outputs]
        if member.transform is None:
            return member.describe(names, outputs)
        shared, names = describe_transform(self.transforms[member.transform], names)
        own = member.describe(names, outputs)
        return Description(shared + own.in_front, own.layers)


def predict_alike(one: Model, other: Model) -> bool:
    """Whether two models are forms of one that differ at most in their limits and adjustable inputs."""
    parts = set(Model.__struct_fields__) - {"limits", "adjustable"}
    return all(getattr(one, part) is getattr(other, part) for part in parts)


def row_blocks(count: int, stop: Event | None = None) -> Iterator[slice]:
    """Slices of a few thousand rows, which keep memory flat and Stop quick."""
    for block in blocks(count, _BLOCK_ROWS):
        check_stop(stop)
        yield block
