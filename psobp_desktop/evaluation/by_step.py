"""A forecast's errors at each step, and what they say beside those of the naive forecasts."""

import msgspec
import numpy as np

from psobp_desktop.core.language import Text, text
from psobp_desktop.core.numerals import with_unit
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.skill import CLEAR_GAIN, LEAD_SIGNIFICANCE

LAST_VALUE, SEASONAL = "last_value", "seasonal"
NAIVE_LABELS = {LAST_VALUE: text("Last value"), SEASONAL: text("Seasonal naive")}


class StepScores(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """One target's figures from rolling origins. Each array is (steps,), with NaN for a step never met."""

    rmse: np.ndarray
    naive: dict[str, np.ndarray]  # the RMSE of each naive forecast
    coverage: np.ndarray
    half_width: np.ndarray
    p_value: float  # of "no better than the best naive forecast"

    def __post_init__(self) -> None:
        shapes = {own.shape for own in (self.rmse, self.coverage, self.half_width, *self.naive.values())}
        if shapes != {(len(self.rmse),)} or not self.naive or not self.naive.keys() <= NAIVE_LABELS.keys():
            raise ValueError("the figures do not fit the steps")


def against_naive(
    found: StepScores, rmse: float, baselines: dict[str, float], season: int, unit: str
) -> list[tuple[Tone, Text]]:
    """The remarks on how a forecast compares with the better naive one, over all steps and at each."""
    name = min(found.naive, key=lambda own: baselines.get(own, np.inf))
    naive = baselines.get(name, np.inf)
    words = {
        "naive": text("repeating the value from {count} steps before", count=season)
        if name == SEASONAL
        else text("repeating the last value"),
        "error": with_unit(naive, unit),
    }
    if rmse > (1 + CLEAR_GAIN) * naive:
        return [
            (Tone.POOR, text("It forecasts worse than {naive} (RMSE {error}). Do not rely on it.", **words))
        ]
    if rmse >= (1 - CLEAR_GAIN) * naive:
        return [(Tone.CAUTION, text("It forecasts no better than {naive} (RMSE {error}).", **words))]
    if found.p_value >= LEAD_SIGNIFICANCE:
        return [(Tone.CAUTION, text("Its lead over {naive} (RMSE {error}) may be chance.", **words))]
    gain = min(0.99, 1 - rmse / naive)
    remarks = [
        (Tone.GOOD, text("That is {gain:.0%} less error than {naive} (RMSE {error}).", gain=gain, **words))
    ]
    best = np.fmin.reduce(list(found.naive.values()))
    if lost := np.count_nonzero(found.rmse > (1 + CLEAR_GAIN) * best):
        counts = {"lost": lost, "count": len(best)}
        tone = Tone.CAUTION if 3 * lost > len(best) else Tone.GOOD
        remarks.append((tone, text("A naive forecast is better at {lost} of the {count} steps.", **counts)))
    return remarks
