"""A soft sensor's dead times and lags, for scripts and for people."""

from dataclasses import dataclass
from typing import Any

from psobp_desktop.features.derivation import Derivation
from psobp_desktop.features.sensor.steps import is_dated


def sensor_facts(derivation: Derivation) -> dict[str, Any]:
    """The lab's delay and each path's dynamics as plain data, in minutes or rows; else nothing."""
    if (sensor := derivation.soft_sensor) is None:
        return {}
    unit, size = ("min", 60.0) if is_dated(derivation.time_column) else ("rows", sensor.step)
    dynamics = [
        {
            "input": feed.source.name,
            "dead_time": own.dead_time / size,
            "lag": own.lag / size,
            "given": feed.source.name in sensor.given,
        }
        for feed in derivation.feeds
        if (own := feed.dynamics) is not None
    ]
    return {"unit": unit, "lab_delay": sensor.lab_delay / size, "dynamics": dynamics}


@dataclass(frozen=True)
class InputDynamics:
    """An input's dead times, each with its lag, in minutes or rows. It has none until they are found."""

    name: str
    paths: list[tuple[float, float]]
    given: bool


def input_dynamics(trained: Derivation | None, coming: Derivation | None) -> tuple[bool, list[InputDynamics]]:
    """Whether they are in minutes, and the inputs' dynamics.

    They are those of a trained model, unless the derivation of the `coming` training gives its own.
    """
    before, after = (sensor_facts(own) if own else {} for own in (trained, coming))
    facts, inputs = after or before, []
    found = before["dynamics"] if before and before["unit"] == facts["unit"] else []
    for name, own in {own["input"]: own for own in facts.get("dynamics", ())}.items():
        paths = [own] if own["given"] else [p for p in found if p["input"] == name and not p["given"]]
        inputs.append(InputDynamics(name, [(path["dead_time"], path["lag"]) for path in paths], own["given"]))
    return facts.get("unit") == "min", inputs
