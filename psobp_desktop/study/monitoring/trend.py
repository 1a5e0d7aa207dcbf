"""Logged rows as arrays, for charts and for the figures of a period."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.language import Text
from psobp_desktop.core.table import Kind
from psobp_desktop.core.times import time_values
from psobp_desktop.model.model import Model
from psobp_desktop.study.monitoring.classes import LoggedClasses
from psobp_desktop.study.monitoring.entries import Entry
from psobp_desktop.study.monitoring.tables import answer_figures, target_names


@dataclass(frozen=True)
class Trend:
    """Logged rows as arrays, oldest first. Those after `times` are (rows, targets), with NaN for none."""

    times: np.ndarray  # datetime64
    predicted: np.ndarray
    low: np.ndarray
    high: np.ndarray
    lower_limit: np.ndarray
    upper_limit: np.ndarray
    standing: np.ndarray
    measured: np.ndarray
    models: tuple[Text, ...] = ()  # that made the predictions
    classes: LoggedClasses | None = None  # of a classifier, in place of the figures


def trend_of(pages: Iterable[Sequence[Entry]], model: Model) -> Trend:
    targets, head, classes = target_names(model), model.class_head, []
    times, figures = list[float](), [np.zeros((7, 0, len(targets)))]
    models = dict[Text, None]()
    for page in filter(None, pages):
        models |= {answer.model: None for entry in page for answer in entry.answers.values()}
        times += [entry.seconds for entry in page]
        classes += [LoggedClasses.of(head, page)] if head else []
        results = (entry.results.get(name) for entry in page for name in targets)
        numbers = [None if isinstance(own, str) else own for own in results]
        measured = np.array(numbers, float).reshape(len(page), -1)
        figures.append(np.concatenate([answer_figures(page, targets)[:-1], measured[None]]))
    predicted, low, high, lower, upper, standing, measured = np.concatenate(figures, axis=1)
    moments = time_values(np.array(times), Kind.TIME)
    logged = LoggedClasses.joined(head, classes) if head else None
    return Trend(moments, predicted, low, high, lower, upper, standing, measured, tuple(models), logged)
