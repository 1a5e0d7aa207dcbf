"""The finished repeats of a comparison. A model file may hold one."""

import msgspec
import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.evaluation.comparison.entrants import check_entrant, own_settings, settings_of
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.splitting.split import Split
from psobp_desktop.learners.settings import Settings, declared

FIGURES = ("rmse", "mae", "r2", "mape", "rpe")  # fields of `Scores`
RMSE, MAE, R2, MAPE, RPE = range(len(FIGURES))
# In their places, of classes. The RMSE is that of the probabilities: the root of the Brier score.
CLASS_FIGURES = ("rmse", "accuracy", "log_loss", "balanced_accuracy", "auc")
ACCURACY, LOG_LOSS = 1, 2


class MethodResult(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """One method's scores and curves over all repeats."""

    method: str  # the entrant
    figures: np.ndarray  # (repeats, splits, targets, figures), on the test rows; NaN where unknown
    seconds: float  # of one fit: the median over the fits, as are the curves
    swarm_curve: np.ndarray
    bp_curve: np.ndarray
    predicted: np.ndarray | None = None  # for `Comparison.measured`

    def of_target(self, target: int) -> np.ndarray:
        """A target's `FIGURES`, (repeats, splits, figures). Model files of format 1 have no MAPE or RPE."""
        own = self.figures[:, :, target]
        return np.pad(
            own, [(0, 0), (0, 0), (0, max(len(FIGURES) - own.shape[-1], 0))], constant_values=np.nan
        )


class Comparison(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """The methods' results on the same splits, and a paired test of every two of them."""

    recipe: Recipe
    plan: Comparing
    source: str
    fingerprint: str
    split: Split
    targets: tuple[ColumnSpec, ...]
    row_count: int
    kept_out: int  # the working model's test rows
    split_rows: tuple[tuple[int, int], ...]  # to train and validate, and to test, in the first repeat
    results: tuple[MethodResult, ...]
    # These two are (targets, methods, methods).
    differences: np.ndarray  # in RMSE as the paired test sees it: the row's less the column's
    p_values: np.ndarray  # adjusted for the number of pairs; NaN where there is too little to test
    # Model files of format 1 have neither of these.
    margins: np.ndarray | None = None  # half the width of each difference's confidence interval
    measured: np.ndarray | None = None  # (rows, targets): a sample of the first repeat's test rows, in order
    of_classes: bool = False  # its figures are then `CLASS_FIGURES`

    def __post_init__(self) -> None:
        targets, count = len(self.targets), len(self.results)
        shapes = {result.figures.shape[:-1] for result in self.results}
        if (
            not self.results
            or shapes != {(max(self.repeats, 1), len(self.split_rows), targets)}
            or any(result.figures.shape[-1] <= R2 for result in self.results)
            or {self.differences.shape, self.p_values.shape} != {(targets, count, count)}
            or (self.margins is not None and self.margins.shape != self.p_values.shape)
            or (self.measured is not None and self.measured.shape[1:] != (targets,))
            or any(np.shape(own.predicted) != np.shape(self.measured) for own in self.results)  # type: ignore[arg-type]
            or not set(self.methods) >= {"bp", "linear"}
        ):
            raise ValueError("the comparison's figures do not fit its methods")
        try:
            for entrant in self.methods:
                check_entrant(entrant)
        except UserError as error:
            raise ValueError(error.message.en) from None

    @property
    def methods(self) -> list[str]:
        return [result.method for result in self.results]

    @property
    def repeats(self) -> int:
        """The number of finished repeats: fewer than planned, if it was stopped."""
        return len(self.results[0].figures)

    def settings_to_train(self, entrant: str, now: Settings) -> Settings:
        """The settings `now` with the entrant's method, and its values wherever entrants differed."""
        compared = settings_of(entrant, self.recipe.settings)
        for name in {"method"}.union(*map(own_settings, self.methods)):
            now = declared()[name].set_to(now, declared()[name].value(compared))
        return now

    def figures(self, result: int, target: int, figure: int = RMSE) -> np.ndarray:
        """One of a method's `FIGURES` in each fit that counts, (fits,)."""
        splits = counted_splits(self.plan)
        return self.results[result].of_target(target)[:, splits, figure].ravel()

    def ranking(self, target: int) -> list[int]:
        """The positions of the methods, the lowest mean RMSE first."""
        means = [self.figures(result, target).mean() for result in range(len(self.results))]
        return np.argsort(means, kind="stable").tolist()


def counted_splits(plan: Comparing) -> slice:
    """The splits that enter the table and the tests. A growing training set is judged at its full size."""
    return slice(-1, None) if plan.scheme == "growing" else slice(None)
