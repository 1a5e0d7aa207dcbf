"""A forecasting model's inputs: the linear forecast, and what the members read to refine it.

They begin with the anchors, which no member reads: each target's linear forecast and scale, then the step,
and then how much of what the forecast rests on had to be guessed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.sampling import blocks
from psobp_desktop.core.table import Column, ColumnSpec, taken
from psobp_desktop.features.encoding import Category
from psobp_desktop.features.forecast.fitting import Learnt
from psobp_desktop.features.forecast.terms import History, faded_z_scores, phase

_BLOCK_PAIRS = 20_000


@dataclass(frozen=True)
class Term:
    """One input of a forecasting model, for some pairs of a row and a step."""

    source: ColumnSpec  # the step and the calendar count as the first target's
    label: str
    values: np.ndarray


@dataclass(frozen=True)
class Anchors:
    """The first inputs of a forecasting model, for some pairs."""

    linear: np.ndarray  # (pairs, targets)
    scales: np.ndarray
    steps: np.ndarray  # (pairs,), from 1
    guessed: np.ndarray  # 0 if nothing was; 1 if something was; more across a gap beyond the last step

    @staticmethod
    def count(targets: int) -> int:
        return 2 * targets + 2

    @classmethod
    def of(cls, codes: np.ndarray, targets: int) -> "Anchors":
        """The anchors among the codes of all inputs, (pairs, inputs)."""
        pairs, steps, guessed = codes[:, : 2 * targets], codes[:, 2 * targets], codes[:, 2 * targets + 1]
        return cls(
            pairs[:, ::2], pairs[:, 1::2], np.nan_to_num(steps, nan=1).astype(int), np.nan_to_num(guessed)
        )


def forecast_terms(
    history: History, rows: np.ndarray, steps: np.ndarray, learnt: Learnt | None = None
) -> list[Term]:
    """The inputs for pairs of a row and a step. They are gaps for a step of 0.

    With what was `learnt` from this very table, a training row's linear forecast is made without its block.
    """
    asked = np.flatnonzero(steps)
    parts = [
        list(_terms(history, rows[asked[block]], steps[asked[block]], learnt))
        for block in list(blocks(len(asked), _BLOCK_PAIRS)) or [slice(0)]
    ]
    places = np.where(steps > 0, np.cumsum(steps > 0) - 1, -1)
    return [
        Term(own[0].source, own[0].label, taken(np.concatenate([part.values for part in own]), places))
        for own in zip(*parts, strict=True)
    ]


def term_spec(source: ColumnSpec, label: str) -> ColumnSpec:
    """The name and kind of the input that a term is."""
    return ColumnSpec(name=f"{source.name}[{label}]", kind=source.kind)


def term_columns(terms: list[Term]) -> list[Column]:
    return [Column(term_spec(term.source, term.label), term.values) for term in terms]


def _terms(history: History, rows: np.ndarray, steps: np.ndarray, learnt: Learnt | None) -> Iterator[Term]:
    plan, places, own_terms = history.plan, history.grid.places[rows], []
    guessed = [1.0 * history.columns[item.spec.name].gaps[rows] for item in plan.known]
    for target, own in enumerate(plan.targets):
        spec, terms = own.target.spec, history.terms(own, rows, steps)
        weights = learnt.weights[target][steps - 1, learnt.blocks[rows]] if learnt else own.weights[steps - 1]
        departure = terms.priors[own.prior] + weights[:, 0] + np.sum(terms.matrix * weights[:, 1:], axis=1)
        linear = terms.level + terms.scale * departure
        yield Term(spec, "linear forecast", linear)
        yield Term(spec, "scale", terms.scale)
        # Beyond the last step, errors are taken to grow as those of a random walk.
        reach = (places - history.newest[spec.name][places - steps]) / plan.steps
        guessed += [1.0 * terms.short, np.sqrt(reach) * (reach > 1)]
        read = {"linear": departure} | ({"height": faded_z_scores(linear, own)} if own.reverts else {})
        read |= {label: values for family in terms.named.values() for label, values in family.items()}
        own_terms += [Term(spec, label, np.nan_to_num(values)) for label, values in read.items()]
    first = plan.targets[0].target.spec
    yield Term(first, "step", steps.astype(float))
    yield Term(first, "guessed", np.max(guessed, axis=0))
    yield from own_terms
    yield Term(first, "log step", np.log(steps))
    for cycle in plan.cycles:
        if cycle != "year" or plan.uses(cycle):  # the others also tell how far the linear forecast holds
            turns = 2 * np.pi * phase(history.times[rows], cycle)
            yield from (Term(first, f"{cycle} {wave.__name__}", wave(turns)) for wave in (np.sin, np.cos))
    for item in plan.used_past:
        name = item.spec.name
        yield Term(item.spec, "origin", history.cells(name, history.newest[name][places - steps]))
        if not isinstance(item, Category):
            now, before = (history.latest(name, places - steps - lag) for lag in (0, 1))
            yield Term(item.spec, "change", np.nan_to_num(now - before))
    for item in plan.known:
        name = item.spec.name
        yield Term(item.spec, "ahead", history.cells(name, history.known_places(name, places)))
        if not isinstance(item, Category) and name not in plan.switches:
            yield from (Term(item.spec, *own) for own in history.lead_ups(name, places, steps).items())
