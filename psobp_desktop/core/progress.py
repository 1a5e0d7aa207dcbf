"""Driving slow work, which is a generator of progress records that ends with its result."""

from collections.abc import Callable, Generator
from typing import TypeVar

Step = TypeVar("Step")
Result = TypeVar("Result")


def finish(steps: Generator[Step, None, Result], on_step: Callable[[Step], object] | None = None) -> Result:
    """Drive a generator of progress to its end, and give its result."""
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return end.value
        if on_step:
            on_step(step)
