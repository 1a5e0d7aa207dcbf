"""Write the simulated sample workbooks. The same seed always gives the same cells."""

import numpy as np

from psobp_desktop import RESOURCES
from psobp_desktop.export.excel.cells import Book
from psobp_desktop.export.excel.long_table import LongTable
from psobp_desktop.files import saving
from psobp_desktop.reading import Column, ColumnSpec, Kind

ROWS = 2991
SEED = 2008
NOISE = 0.03
DRIFT = 0.02
GAP_SHARE = 0.003
SPLASH_SPEED = 150

SHEETS = {"en": "Coating (simulated)", "zh": "镀层重量（模拟数据）"}
HEADERS = {
    "en": (
        "Time",
        "Coil ID",
        "Air-knife pressure (kPa)",
        "Nozzle distance (mm)",
        "Line speed (m/min)",
        "Strip thickness (mm)",
        "Coating weight (g/m²)",
    ),
    "zh": (
        "时间",
        "钢卷号",
        "气刀压力 (kPa)",
        "气刀距离 (mm)",
        "带钢速度 (m/min)",
        "带钢厚度 (mm)",
        "镀层重量 (g/m²)",
    ),
}
KINDS = (Kind.TIME, Kind.TEXT, *[Kind.NUMBER] * 5)

# Of pressure, distance, speed and thickness.
LOWEST, HIGHEST = np.array([10, 8, 60, 0.4]), np.array([60, 30, 170, 2.5])
WANDER = np.array([0.5, 0.2, 1.5, 0])  # from row to row within a coil
DECIMALS = (1, 1, 1, 2)


def coating_weight(
    pressure: np.ndarray, distance: np.ndarray, speed: np.ndarray, thickness: np.ndarray
) -> np.ndarray:
    """In g/m², without noise, drift or splashing. Closer than about 8 mm, the jet wipes no harder."""
    effective_distance = (distance**6 + 8**6) ** (1 / 6)
    return 75 * (pressure / 30) ** -0.7 * (effective_distance / 15) * (speed / 120) ** 0.75 * thickness**0.04


def coil_settings(rng: np.random.Generator) -> np.ndarray:
    """Settings for a weight that is sold. Thick strip runs slower, as the furnace must heat it."""
    while True:
        pressure, distance, _speed, thickness = rng.uniform(LOWEST, HIGHEST)
        speed = np.clip(175 - 42 * thickness + rng.normal(0, 18), LOWEST[2], HIGHEST[2])
        if 30 <= coating_weight(pressure, distance, speed, thickness) <= 200:
            return np.array([pressure, distance, speed, thickness])


def simulate_coating() -> list[np.ndarray]:
    """The columns, in the order of the headers."""
    rng = np.random.default_rng(SEED)
    lengths = rng.integers(8, 19, ROWS // 8)
    coil = np.repeat(np.arange(len(lengths)), lengths)[:ROWS]
    runs = [coil_settings(rng) + rng.normal(0, WANDER, (length, 4)).cumsum(axis=0) for length in lengths]
    settings = np.clip(np.concatenate(runs)[:ROWS], LOWEST, HIGHEST)
    inputs = [values.round(places) for values, places in zip(settings.T, DECIMALS, strict=True)]
    drift = DRIFT * np.sin(2 * np.pi * np.arange(ROWS) / 2200)
    # At high speed the wiped-off zinc splashes back: a heavier and less even coat.
    splash = np.maximum(0, inputs[2] - SPLASH_SPEED) / 20 * rng.uniform(0.04, 0.16, ROWS)
    weight = (coating_weight(*inputs) * (1 + drift + splash + rng.normal(0, NOISE, ROWS))).round(1)
    for values in (*inputs[:3], weight):
        values[rng.random(ROWS) < GAP_SHARE] = np.nan
    times = np.datetime64("2025-03-03T08:00", "ms") + np.arange(ROWS) * np.timedelta64(2, "m")
    return [times, np.array([f"C{25001 + number}" for number in coil], dtype=object), *inputs, weight]


def main() -> None:
    folder = RESOURCES / "samples"
    folder.mkdir(exist_ok=True)
    for language, headers in HEADERS.items():
        described = zip(headers, KINDS, simulate_coating(), strict=True)
        columns = [Column(ColumnSpec(name=name, kind=kind), values) for name, kind, values in described]
        with saving(folder / f"coating-{language}.xlsx") as file:
            LongTable(Book(), SHEETS[language], columns, {}).save(file)


if __name__ == "__main__":
    main()
