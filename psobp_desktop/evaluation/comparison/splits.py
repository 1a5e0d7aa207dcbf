"""The splits of a comparison. Groups stay whole, and rows in time order are tested only after their past."""

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import USUAL_TEST_SHARE, Part, draw_parts
from psobp_desktop.features.splitting.strata import stratified_ranks
from psobp_desktop.learners.settings import Settings


class Splitter:
    """Makes split `index` of any repeat on demand, so that a worker needs only those two numbers."""

    def __init__(self, selection: Selection, plan: Comparing, settings: Settings) -> None:
        if plan.scheme == "rolling" and not selection.split.by_time:
            raise UserError(
                text("Rolling windows need rows in time order. Set Test rows to Newest (--order time).")
            )
        if plan.scheme == "leave-one-out" and selection.split.by_time:
            raise UserError(
                text("Leave-one-out would learn from the future of rows in time order. Use k-fold.")
            )
        self.selection, self._plan, self._settings = selection, plan, settings
        taking_part = plan.all_rows | (selection.parts[selection.sequence] != Part.TEST)
        self._places = np.flatnonzero(taking_part)  # in the selection's sequence
        self._groups = np.unique(selection.groups[self._places], return_inverse=True)[1]
        self._classes = None if selection.strata is None else selection.strata[self._places]
        self.row_count = len(self._places)
        counts = {"holdout": 1, "folds": plan.folds, "growing": plan.sizes}
        counts["leave-one-out"] = int(self._groups.max()) + 1
        self.count = self._window_count() if plan.scheme == "rolling" else counts[plan.scheme]

    def seed(self, repeat: int, index: int = 0) -> int:
        return int(np.random.SeedSequence([self._settings.seed, repeat, index]).generate_state(1)[0])

    def make(self, repeat: int, index: int) -> Selection:
        known, test = self._known_and_test(repeat, index)
        selection, parts = self.selection, np.where(test, Part.TEST, Part.LEFT_OUT)
        if known.any():
            groups = np.unique(self._groups[known], return_inverse=True)[1]
            share = self._settings.validation_share
            classes = None if self._classes is None else self._classes[known]
            parts[known] = draw_parts(selection.split, groups, 0, share, self.seed(repeat, index), classes)
        all_parts = np.full_like(selection.parts, Part.LEFT_OUT)
        all_parts[selection.sequence[self._places]] = parts
        split = selection.subset(self._places[known | test]).with_parts(all_parts)
        _check(split, needs_test_values=self._plan.scheme != "leave-one-out")
        return split

    def _known_and_test(self, repeat: int, index: int) -> tuple[np.ndarray, np.ndarray]:
        """Two masks over the rows that take part: those to train and validate on, and those to test."""
        plan, (starts, middles) = self._plan, self._line_up(repeat)
        if plan.scheme == "rolling":
            rows = middles - index * plan.step_rows
            test = (rows >= plan.train_rows) & (rows < plan.train_rows + plan.test_rows)
            return (rows >= 0) & (rows < plan.train_rows), test
        if plan.scheme == "leave-one-out":
            return self._groups != index, self._groups == index
        if plan.scheme == "folds":
            by_time = self.selection.split.by_time
            count = plan.folds + by_time
            folds = (middles * count / self.row_count).astype(int)
            if len(np.unique(folds)) < count:  # a large group has swallowed a fold: count groups, not rows
                places = np.unique(starts, return_inverse=True)[1]
                folds = places * count // (places.max() + 1)
            folds -= by_time
            return folds < index if by_time else folds != index, folds == index
        edges = np.unique(starts)[1:] if starts.any() else np.ones(1)
        share = self._settings.test_share or USUAL_TEST_SHARE
        edge = edges[np.argmin(np.abs(edges - self.row_count * (1 - share)))]
        # A growing training set begins with the rows just before the test rows.
        return (starts < edge) & (middles >= edge * (1 - (index + 1) / self.count)), starts >= edge

    def _line_up(self, repeat: int) -> tuple[np.ndarray, np.ndarray]:
        """Where each row's group starts and has its middle, with the groups in time order or shuffled."""
        ranks = self._groups
        if not self.selection.split.by_time:
            rng = np.random.default_rng([self.seed(repeat), 2])
            ranks = (
                rng.permutation(ranks.max() + 1)[ranks]
                if self._classes is None
                else stratified_ranks(ranks, self._classes, rng)
            )
        sizes = np.bincount(ranks)
        starts = np.cumsum(sizes) - sizes
        return starts[ranks], (starts + sizes / 2)[ranks]

    def _window_count(self) -> int:
        """The number of rolling windows. The last window may lack up to half of its test rows."""
        plan = self._plan
        spare = self.row_count - plan.train_rows - (plan.test_rows + 1) // 2
        if spare < 0:
            raise UserError(
                text(
                    "A window of {window:,} rows does not fit in the {count:,} rows of the comparison. "
                    "Make it smaller.",
                    window=plan.train_rows + plan.test_rows,
                    count=self.row_count,
                )
            )
        return spare // plan.step_rows + 1


def _check(split: Selection, needs_test_values: bool) -> None:
    parts = split.parts[split.sequence]
    for target in split.targets:
        values = target.values[split.sequence]
        training, validation, test = (
            values[(parts == part) & ~np.isnan(values)]
            for part in (Part.TRAINING, Part.VALIDATION, Part.TEST)
        )
        untested = needs_test_values and len(test) == 0
        if len(training) < 3 or np.ptp(training) == 0 or len(validation) == 0 or untested:
            raise UserError(
                text(
                    "A split of the comparison has too few different rows or groups of {name}. "
                    "Use fewer and larger splits, or add rows.",
                    name=target.name,
                )
            )
