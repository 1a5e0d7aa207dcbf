"""The fitness that Auto's swarm reaches, over that of random search on the same budget.

python -m benchmarks.auto_search DATA
"""

import json
import sys
from itertools import takewhile
from pathlib import Path

import numpy as np

from benchmarks.accuracy import TARGET, Task, replace_the_swarm, splits, table_of
from psobp_desktop.engine.records import SwarmStep
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.learners.settings import Settings
from psobp_desktop.study.runs.training import train


def best_fitness(folder: Path, task: Task) -> float:
    known, _test = next(splits(folder, task))
    settings = Settings(test_share=0.0, order="time" if task["split"] == "time" else "none")
    recipe = Recipe(roles=dict.fromkeys(known, Role.INPUT) | {TARGET: Role.TARGET}, settings=settings)
    *_earlier, last = takewhile(lambda step: isinstance(step, SwarmStep), train(table_of(known), recipe))
    return last.best


def main(folder: Path) -> None:
    tasks = json.loads((folder / "tasks.json").read_text(encoding="utf-8"))
    swarm = np.array([best_fitness(folder, task) for task in tasks])
    replace_the_swarm("random")
    ratios = swarm / [best_fitness(folder, task) for task in tasks]
    for task, ratio in zip(tasks, ratios, strict=True):
        print(f"{task['name']:14} {ratio:.3f}")
    print(
        f"Lower on {(ratios < 1).sum()} of {len(tasks)}; geometric mean {np.exp(np.log(ratios).mean()):.3f}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
