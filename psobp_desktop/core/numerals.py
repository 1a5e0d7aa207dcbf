"""Numbers as people read them: a few digits, and no exponent unless it is needed."""

import math

NO_VALUE = "–"
LARGEST_VALUE = 1e100  # its square, summed over any table, is still finite
SMALLEST_RANGE = 1 / LARGEST_VALUE  # of a column that counts as varying


def decimals_for(size: float, digits: int = 4) -> int:
    """Decimal places that show a number of this size to `digits` significant digits."""
    if size == 0 or not math.isfinite(size):
        return 0
    return max(0, digits - 1 - math.floor(math.log10(abs(size))))


def figure(value: float, digits: int = 4) -> str:
    """The value to `digits` significant digits, or a dash if it is no finite number."""
    if not math.isfinite(value):
        return NO_VALUE
    if value != 0 and not 1e-9 <= abs(value) < 1e10:
        return f"{value:.{digits - 1}e}"
    return f"{value:.{decimals_for(value, digits)}f}"


def plain(value: float) -> str:
    """A user's own value, without the noise of binary fractions."""
    return f"{value:.12g}"


def with_unit(value: float, unit: str, digits: int = 3) -> str:
    return f"{figure(value, digits)} {unit}".rstrip()


def probability_words(probability: float) -> str:
    """A probability in whole percent; empty for NaN. No model is sure enough for 0% or 100%."""
    if math.isnan(probability):
        return ""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"
