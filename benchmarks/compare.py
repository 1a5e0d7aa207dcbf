"""Time a comparison of every classic method, 10 repeats: python benchmarks/compare.py DATA

DATA/tables/concrete.csv is the table. The same fits run on one core, on threads, and as the app runs them.
"""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.evaluation.comparison.splits import Splitter
from psobp_desktop.evaluation.comparison.trial import Trial, TrialRunner
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import suggest_roles
from psobp_desktop.learners.classic.learner import CLASSIC_METHODS
from psobp_desktop.reading import read_table


def report(name: str, work: Callable[[], object]) -> None:
    started, before = time.perf_counter(), sum(os.times()[:4])
    work()
    print(f"{name}: {time.perf_counter() - started:.1f} s; processor {sum(os.times()[:4]) - before:.1f} s")


def main() -> None:
    table = read_table(Path(sys.argv[1], "tables", "concrete.csv"))
    plan = Comparing(methods=tuple(CLASSIC_METHODS))
    recipe = Recipe(roles=suggest_roles(table))
    trier = TrialRunner(Splitter(recipe.select(table), plan, recipe.settings), recipe.settings)
    trials = [Trial(repeat, 0, method) for repeat in range(plan.repeats) for method in plan.compared("bp")]
    trier(trials[0], Event())  # the late imports
    report("one worker", lambda: finish(compare(table, recipe, plan, cores=1)))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        report("threads", lambda: list(pool.map(lambda trial: trier(trial, Event()), trials)))
    report("processes, as in the app", lambda: finish(compare(table, recipe, plan)))


if __name__ == "__main__":
    main()
