"""What a model's held-out errors show beyond chance, where rows are few, grouped or autocorrelated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

SIGNIFICANCE = 0.025  # one side of the usual 5%
LEAD_SIGNIFICANCE = 0.05  # for a lead over what earlier measurements alone would give
CLEAR_GAIN = 0.03  # of a baseline's error; a smaller lead is not worth a word
_CONFIDENCE = 0.95
_LEANING = 0.25  # a p-value that shows no skill alone, but speaks for it
_FLATTERY = 10  # how much a p-value is distrusted once validation rows have a part in it


class Skill(msgspec.Struct, frozen=True, kw_only=True):
    """What one target's held-out rows show beyond chance."""

    p_value: float  # of "no better than the mean of the training rows"
    effective_rows: float
    worst_rmse: float  # the upper end of a one-sided 95% confidence interval

    def rmse_range(self, rmse: float) -> tuple[float, float]:
        """The two-sided 90% confidence interval of the RMSE that these rows gave."""
        from scipy.special import chdtri

        rows = self.effective_rows
        return rmse * math.sqrt(rows / chdtri(rows, 1 - _CONFIDENCE)), self.worst_rmse


@dataclass(frozen=True)
class HeldOut:
    """One target's held-out rows, oldest first. Each array is (rows,)."""

    measured: np.ndarray
    predicted: np.ndarray
    groups: np.ndarray | None = None  # rows with the same number may err together
    serial: bool = False  # whether neighbours may err together

    @property
    def errors(self) -> np.ndarray:
        return self.predicted - self.measured

    def skill(self, levels: Sequence[float | np.ndarray], with_validation: "HeldOut | None" = None) -> Skill:
        """The model's skill, which it must show against always predicting any one of `levels`.

        `with_validation` is these rows with the validation rows. Those steered the training, so they may only
        confirm a lead that these rows show, and must do so more clearly.
        """
        from scipy.special import chdtri

        p_value = max(map(self.p_value, levels))
        if with_validation and p_value < _LEANING:
            p_value = min(p_value, _FLATTERY * max(map(with_validation.p_value, levels)))
        rows, rmse = self.effective_rows(), math.sqrt(np.mean(self.errors**2))
        worst_rmse = rmse * math.sqrt(rows / chdtri(rows, _CONFIDENCE))
        return Skill(p_value=p_value, effective_rows=rows, worst_rmse=worst_rmse)

    def p_value(self, baseline: float | np.ndarray) -> float:
        """The one-sided p-value of "the model's squared error is no less than the baseline's".

        The gain is |u|² - 2 u·e, for the model's errors e and its departures u from the baseline. So chance
        enters through u·e alone, which lets a few rows show a large gain (Granger and Newbold 1977). Its
        variance allows for uneven noise (Harvey, Leybourne and Newbold 1997) and for dependent rows.
        """
        from scipy.special import stdtr

        size = np.abs(self.measured - baseline).max() or 1.0
        errors, departures = self.errors / size, (self.predicted - baseline) / size
        gain = departures @ departures - 2 * departures @ errors
        if gain <= 0:
            return 1.0
        variance = max(departures @ departures * np.mean(errors**2), np.square(departures * errors).sum())
        if variance == 0:
            return 0.0
        statistic = gain / (2 * math.sqrt(variance * self._design_effect(departures, errors)))
        return float(stdtr(self.effective_rows(), -statistic))

    def effective_rows(self) -> float:
        """How many independent rows would tell as much about the size of the errors."""
        errors = self.errors / (np.abs(self.errors).max() or 1.0)
        return max(1.0, len(errors) / self._design_effect(errors, errors))

    def _design_effect(self, a: np.ndarray, b: np.ndarray) -> float:
        """The variance of a·b, as a multiple of that for independent rows (Clifford et al. 1989).

        Neither is centred, since an offset that all rows share is one piece of luck.
        """
        count, scale = len(a), (a @ a) * np.mean(b**2)
        if scale == 0:
            return 1.0
        shared = [0.0]
        if self.serial and count > 1:
            # Up to half the rows, since longer lags have too few pairs.
            lags = np.arange(1, count // 2 + 1)
            shared.append(2 * float((_lag_sums(a) * _lag_sums(b))[lags] @ (1 / (count - lags))))
        if self.groups is not None:
            _, codes, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
            if pairs := sizes @ (sizes - 1):
                shared.append(_group_sum(a, codes) * _group_sum(b, codes) / int(pairs))
        return float(1 + max(shared) / scale)


def _lag_sums(values: np.ndarray) -> np.ndarray:
    """For each lag, the sum of the products of values that far apart."""
    return np.fft.irfft(np.abs(np.fft.rfft(values, 2 * len(values))) ** 2)


def _group_sum(values: np.ndarray, codes: np.ndarray) -> float:
    """The sum of the products of different rows' values within each group."""
    return float(np.square(np.bincount(codes, values)).sum() - values @ values)
