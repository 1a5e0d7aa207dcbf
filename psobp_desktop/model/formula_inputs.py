"""How the features of a model with formula columns are lowered to export ops."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import cast

from psobp_desktop.core.status import Flag
from psobp_desktop.features.derivation import Computation, Derivation
from psobp_desktop.features.encoding import Input, Quantity
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.model.formula_ops import ZERO, Arithmetic, Linear, Marked
from psobp_desktop.model.ops import Opcode, OpList


def lower_with_formulas(
    derivation: Derivation, inputs: Sequence[Input], computed: Sequence[Quantity]
) -> OpList:
    """An op list that makes the scaled features, and the formulas' flags, from the inputs."""
    lowering = _Lowering(derivation, inputs)
    for rule in derivation.rules:
        if not rule.looks_back:
            lowering.check_rule(rule)
    pairs = zip(computed, derivation.computations, strict=True)
    results = [lowering.formula_feature(item, computation) for item, computation in pairs]
    direct = derivation.direct_places
    features = [*(feature for place in direct for feature in lowering.input_features(place)), *results]
    ops = lowering.ops
    ops.first_feature = ops.add([feature.op() for feature in features])
    ops.first_doubt = ops.add([doubt.op() for doubt in lowering.doubts])
    return ops


class _Lowering:
    """The op list of the features while it is built, with a mark of doubt for each input."""

    def __init__(self, derivation: Derivation, inputs: Sequence[Input]) -> None:
        self._derivation, self._inputs = derivation, inputs
        self._starts = list(accumulate((item.width for item in inputs), initial=0))
        self.ops = OpList(self._starts[-1], len(inputs))
        self._do = Arithmetic(self.ops)
        self._gaps = [Linear(self.ops.first_gap + place) for place in range(len(inputs))]
        self.doubts = list(self._gaps)

    def check_rule(self, rule: Rule) -> None:
        """Flag a rule on a formula, if that can be computed from the inputs."""
        derivation = self._derivation
        present = {f.source.name for f in derivation.feeds if not f.shift and not f.averaged}
        if rule.column not in present and present >= set(raw_names([rule.column], derivation.formulas)):
            result = self._result(derivation.computation(rule.column, 0))
            broken = self._do.compared(result.value, rule.sign, cast(float, rule.value)).opposite
            self._alarm(rule.column, Flag.RULE, self._do.where(result.gap.opposite, broken))

    def formula_feature(self, item: Quantity, computation: Computation) -> Linear:
        do, result, places = self._do, self._result(computation), computation.places.values()
        explained = reduce(do.either, (self._gaps[place] for place in places), ZERO)
        failed = do.where(explained.opposite, result.gap)
        self._alarm(item.spec.name, Flag.NOT_A_NUMBER, failed)
        for place in places:
            self.doubts[place] = do.either(self.doubts[place], failed)
        ranges = {Flag.OUTSIDE: item.accepted}
        if item.measured.is_bounded:
            ranges[Flag.SPARSE] = item.supported
        for flag, (low, high) in ranges.items():
            beyond = do.either(do.compared(result.value, "<", low), do.compared(result.value, ">", high))
            self._alarm(item.spec.name, flag, do.where(result.gap.opposite, beyond))
        return self._scaled(item, do.chosen(result.gap, Linear.constant(item.fill), result.value))

    def input_features(self, place: int) -> list[Linear]:
        item, first = self._inputs[place], self._starts[place]
        if isinstance(item, Quantity) and place in self.ops.unscaled:
            return [self._scaled(item, Linear(first))]
        return [Linear(first + level) for level in range(item.width)]

    def _result(self, computation: Computation) -> Marked:
        do, places = self._do, computation.places
        self.ops.unscaled.update(places.values())
        values = {name: do.checked(Linear(self._starts[at]), self._gaps[at]) for name, at in places.items()}
        for formula in computation.formulas:
            values[formula.name] = formula.expression.folded(values, do.constant, do.apply)
        return values[computation.formulas[-1].name]

    def _scaled(self, item: Quantity, value: Linear) -> Linear:
        held = self._do.clipped(value, *item.reach)
        centred = self._do.op(Opcode.SUM, held, Linear.constant(-item.centre))
        return Linear(centred.place, 1 / item.spread if item.spread else 0.0)

    def _alarm(self, name: str, flag: Flag, mark: Linear) -> None:
        self.ops.alarms.setdefault(name, []).append((flag, self.ops.add([mark.op()])))
