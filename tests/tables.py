"""Small simulated tables, and short ways to train on them."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import suggest_roles
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.study.runs.training import train

QUICK = {"iterations": "10", "epochs": "40", "hidden": "5"}


def column(name, values, kind=None):
    values = np.asarray(values)
    if values.dtype.kind == "M":
        return Column(ColumnSpec(name=name, kind=Kind.TIME), values.astype("M8[ms]"))
    if values.dtype.kind in "OU":
        return Column(ColumnSpec(name=name, kind=kind or Kind.CATEGORY), values.astype(object))
    return Column(ColumnSpec(name=name, kind=Kind.NUMBER), values.astype(float))


def table_of(columns):
    return Table([column(name, values) for name, values in columns.items()], source="simulated.csv")


def kiln(rows=200, seed=0):
    """A curved response to two numbers and a category, with noise of 0.1."""
    rng = np.random.default_rng(seed)
    heat, feed = rng.uniform(800, 1000, rows).round(1), rng.uniform(0, 2, rows).round(3)
    fuel = rng.choice(["gas", "coal", "oil"], rows)
    strength = 40 + ((heat - 900) / 50) ** 2 + 3 * np.sin(2 * feed) + 2 * (fuel == "coal")
    return {"heat": heat, "feed": feed, "fuel": fuel, "strength": strength + rng.normal(0, 0.1, rows)}


def wandering(rows, seed, memory=0.97):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=rows))


def minutes(offsets):
    return np.datetime64("2024-01-01T00:00") + np.asarray(offsets).astype("m8[m]")


def write_csv(path, columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def recipe_for(table, targets=(), **settings):
    entries = {"method": "pso-bp"} | QUICK | {name: str(value) for name, value in settings.items()}
    return Recipe(roles=suggest_roles(table, targets), settings=changed(Settings(), entries))


def trained(columns, targets=(), **settings):
    table = table_of(columns)
    return finish(train(table, recipe_for(table, targets, **settings)))


def plant_workbook(path, month):
    """Twenty simulated days: hourly readings, lab results every four hours, a daily assay, and notes."""
    random = np.random.default_rng(month)
    times = pd.date_range(f"2024-{month:02}-01", periods=480, freq="h")
    heat, ore = random.uniform(10, 20, 480), random.uniform(50, 60, 20)
    y = 2 * heat + 3 * ore.repeat(24) + random.normal(0, 0.01, 480)
    sheets = {
        "Log": {"time": times, "heat": heat},
        "Lab": {"time": times[2::4], "other": random.normal(size=120), "y": y[2::4]},
        "Ore": {"date": times[::24], "ore": ore, "moisture": random.uniform(5, 8, 20)},
        "Notes": {"note": ["Kiln 2", "Checked"]},
    }
    with pd.ExcelWriter(path) as book:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)
    return path
