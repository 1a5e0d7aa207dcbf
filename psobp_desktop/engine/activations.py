"""The hidden units' activation functions, for every forward and backward pass."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

ActivationName = Literal["tanh", "logistic", "relu"]


class Sigmoid(NamedTuple):
    """An activation written as low + span * logistic(steepness * z)."""

    low: float
    span: float
    steepness: float


class Activation(NamedTuple):
    """An activation function with its derivative."""

    apply: Callable[[np.ndarray], np.ndarray]  # in place
    derivative: Callable[[np.ndarray], np.ndarray]  # from the activation's value, not from its argument
    sigmoid: Sigmoid | None = None


def _logistic(z: np.ndarray) -> np.ndarray:
    """The logistic function by way of tanh, which cannot overflow."""
    z *= 0.5
    np.tanh(z, out=z)
    z += 1
    z *= 0.5
    return z


ACTIVATIONS: dict[ActivationName, Activation] = {
    "tanh": Activation(lambda z: np.tanh(z, out=z), lambda a: 1 - a * a, Sigmoid(-1, 2, 2)),
    "logistic": Activation(_logistic, lambda a: a * (1 - a), Sigmoid(0, 1, 1)),
    "relu": Activation(lambda z: np.maximum(z, 0, out=z), lambda a: a > 0),
}


@cache
def tanh_is_fast() -> bool:
    """Whether NumPy's float32 tanh is quicker here than the way through exp.

    It looks up its coefficients in a table, which only AVX-512 can hold in registers. The choice rests on
    the processor's features and not on timing, so that one machine always gives one result.
    """
    from numpy.lib.introspect import opt_func_info

    return "AVX512" in str(opt_func_info("^tanh$", "float32").get("tanh", {}).get("ff", {}).get("current"))
