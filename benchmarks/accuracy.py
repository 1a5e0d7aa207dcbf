"""Auto beside five standard learners, on the same splits: accuracy, interval coverage and time.

python benchmarks/accuracy.py DATA [--peers] [--search swarm|random|none] [--effort NAME] [--tasks NAME...]
    [--list experiments]

Without --peers, the errors of these and further peers are those that the list, DATA/tasks.json, records.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.engine.committee.growing import Committee
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.runs.training import train

Task = dict[str, Any]
TARGET = "target"


def splits(folder: Path, task: Task) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    table = pd.read_csv(folder / task["table"])
    inputs = task.get("inputs", table.columns.drop([task["target"], *task.get("skip", [])]))
    lags = task.get("lags") or dict.fromkeys(inputs, (0,))
    frame = pd.DataFrame({f"{name} {k}": table[name].shift(k) for name in lags for k in lags[name]})
    frame = frame.assign(**{TARGET: table[task["target"]]})[max(map(max, lags.values())) :]
    frame = frame.dropna(subset=TARGET)[-task.get("last_rows", len(frame)) :].reset_index(drop=True)
    count = len(frame)
    if task["split"] == "time":
        tests = [np.arange(count - count // 5, count)]
    elif task["split"] == "folds":
        tests = np.array_split(np.random.default_rng(0).permutation(count), 7)
    elif task["split"] == "random":
        tests = [
            np.random.default_rng(seed).permutation(count)[: count // 5] for seed in range(task["repeats"])
        ]
    else:
        tests = json.loads((folder / task["split"]).read_text())["test"][: task["repeats"]]
    for rows in tests:
        yield frame.drop(index=rows), frame.loc[rows]


def table_of(frame: pd.DataFrame) -> Table:
    columns = []
    for name, values in frame.items():
        numeric = pd.api.types.is_numeric_dtype(values)
        spec = ColumnSpec(name=str(name), kind=Kind.NUMBER if numeric else Kind.CATEGORY)
        columns.append(Column(spec, values.to_numpy(float if numeric else object)))
    return Table(columns)


def try_auto(known: pd.DataFrame, test: pd.DataFrame, settings: Settings) -> tuple[float, float, float, int]:
    """RMSE, coverage, seconds and weights."""
    roles = dict.fromkeys(known, Role.INPUT) | {TARGET: Role.TARGET}
    started = perf_counter()
    model = finish(train(table_of(known), Recipe(roles=roles, settings=settings))).model
    answer, measured = predict(model, table_of(test)), test[[TARGET]].to_numpy()
    inside = (answer.low <= measured) & (measured <= answer.high)
    return rmse(answer.predicted, measured), inside.mean(), perf_counter() - started, model.weight_count


def peers() -> dict[str, Callable[[], Any]]:
    from catboost import CatBoostRegressor
    from lightgbm import LGBMRegressor
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.linear_model import RidgeCV
    from sklearn.neural_network import MLPRegressor

    boosting = {"n_estimators": 1000, "learning_rate": 0.03, "min_child_samples": 5, "random_state": 0}
    sampling = {"subsample": 0.8, "subsample_freq": 1, "colsample_bytree": 0.8}
    return {
        "ridge": lambda: RidgeCV(np.logspace(-4, 3, 15)),
        "sklearn_mlp": lambda: MLPRegressor(random_state=0),
        "extra_trees": lambda: ExtraTreesRegressor(200, random_state=0),
        "lightgbm": lambda: LGBMRegressor(**boosting, **sampling, n_jobs=1, verbose=-1),
        "catboost": lambda: CatBoostRegressor(thread_count=1, verbose=0, allow_writing_files=False),
    }


def try_peer(make: Callable[[], Any], known: pd.DataFrame, test: pd.DataFrame) -> tuple[float, float]:
    """RMSE and seconds, on one thread."""
    from threadpoolctl import threadpool_limits

    both = pd.get_dummies(pd.concat([known, test])).astype(float)
    both = both.fillna(both[: len(known)].median())
    centre, spread = both[: len(known)].mean(), both[: len(known)].std(ddof=0)
    scaled = ((both - centre) / spread.where(spread > 0, 1)).fillna(0)
    y, x = scaled.pop(TARGET).to_numpy(), scaled.to_numpy()
    with threadpool_limits(1):
        started = perf_counter()
        predicted = make().fit(x[: len(known)], y[: len(known)]).predict(x[len(known) :])
    return rmse(predicted, y[len(known) :]) * spread[TARGET], perf_counter() - started


def rmse(predicted: np.ndarray, measured: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - measured) ** 2)))


def over_splits(task: Task, errors: np.ndarray) -> float:
    """A task's error: folds are pooled, and repeats averaged."""
    return float(np.sqrt(np.mean(errors**2)) if task["split"] == "folds" else errors.mean())


def replace_the_swarm(search: str) -> None:
    """Random search keeps the swarm's first positions and its budget, and then draws as it drew those."""
    real_swarm = Committee.swarm

    def stand_in(committee: Committee) -> Any:
        swarm = real_swarm(committee)
        if search == "none":
            swarm.positions[:] = 0
        scatter = np.abs(swarm.positions).max()
        swarm.next_positions = lambda fitness: scatter * swarm.random_positions(len(fitness))
        return swarm

    Committee.swarm = stand_in


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--search", choices=["swarm", "random", "none"], default="swarm")
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--tasks", nargs="+")
    parser.add_argument("--list", default="tasks")
    arguments = parser.parse_args()
    if arguments.search != "swarm":
        replace_the_swarm(arguments.search)
    tasks = json.loads((arguments.data / f"{arguments.list}.json").read_text(encoding="utf-8"))
    ratios, seconds = [], []
    print("| Task | Auto | Best peer | CatBoost | Ratio | Coverage | Weights | Auto, s | Peers, s |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for task in (task for task in tasks if task["name"] in (arguments.tasks or task["name"].split())):
        order = "time" if task["split"] == "time" else "none"
        entries = {"test_share": "0", "order": order, "effort": arguments.effort, "seed": arguments.seed}
        pairs = list(splits(arguments.data, task))
        ours = np.array([try_auto(*pair, changed(Settings(), entries)) for pair in pairs])
        errors, their_seconds = task["peers"], np.nan
        if arguments.peers:
            theirs = {
                name: np.array([try_peer(make, *pair) for pair in pairs]) for name, make in peers().items()
            }
            errors = {name: over_splits(task, figures[:, 0]) for name, figures in theirs.items()}
            their_seconds = sum(figures[:, 1].sum() for figures in theirs.values())
        best, error, coverage = min(errors, key=errors.get), over_splits(task, ours[:, 0]), ours[:, 1].mean()
        ratios.append((error / errors[best], error / errors["catboost"]))
        seconds.append((ours[:, 2].sum(), their_seconds))
        print(
            f"| {task['name']} | {error:.4g} | {errors[best]:.4g} ({best}) | {errors['catboost']:.4g} "
            f"| {ratios[-1][0]:.3f} | {coverage:.0%} | {ours[:, 3].max():,.0f} "
            f"| {seconds[-1][0]:.1f} | {their_seconds:.1f} |",
            flush=True,
        )
    for name, column in zip(("the best peer", "CatBoost"), np.array(ratios).T, strict=True):
        mean = np.exp(np.log(column).mean())
        print(f"Over {name}: geo. mean {mean:.3f}, median {np.median(column):.3f}, worst {column.max():.3f}")
    print("Seconds: Auto {:.0f}, the peers {:.0f}".format(*np.sum(seconds, axis=0)))


if __name__ == "__main__":
    main()
