"""Run the four standard cases and Boston housing, and write docs/cases.md with whatever they give.

python benchmarks/cases.py DATA, where DATA holds tables/air_chengdu.csv and tables/boston.csv.
"""

import argparse
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.correlation import correlate
from psobp_desktop.features.columns.roles import suggest_roles
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.features.steps import Steps
from psobp_desktop.learners.classic.learner import CLASSIC_METHODS
from psobp_desktop.learners.methods import METHODS
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.reading import read_table
from psobp_desktop.study.runs.training import train
from psobp_desktop.study.samples import SAMPLES

PAGE = Path(__file__).parents[1] / "docs" / "cases.md"
SAMPLE = {sample.key: sample for sample in SAMPLES}
CHENGDU_DAYS = 1087
BOSTON_TEST_ROWS = 56

OPENING = """# The standard cases

Four cases from the PSO-BP literature ship as samples, under File > Samples. Each opens with its network
and its comparison set up. Their rows are simulated by `tools/make_samples.py`, so they show how the methods
behave, and say nothing about a real plant or city.

`python benchmarks/cases.py DATA` writes this page, whichever method wins. `DATA/tables` holds the two
real tables, which do not ship. Every figure is for rows unseen in training. Settings that are not named have
their defaults. p is Compare's, against plain BP and adjusted for the number of pairs: under 0.05, a
difference is larger than chance.
"""


def opened(key: str) -> tuple[Table, Recipe]:
    table = read_table(SAMPLE[key].path_in("en"))
    return table, SAMPLE[key].set_up(table, Recipe(roles={}))


def with_settings(recipe: Recipe, **entries: object) -> Recipe:
    return replace(recipe, settings=changed(recipe.settings, {k: str(v) for k, v in entries.items()}))


def compared(table: Table, recipe: Recipe, plan: Comparing) -> str:
    comparison = finish(compare(table, recipe, plan, cores=1))
    lines = ["| Method | Mean RMSE | SD | Worst | MAE | R² | p |", "|---|--:|--:|--:|--:|--:|--:|"]
    baseline = comparison.methods.index("bp")
    for result in comparison.ranking(0):
        rmse, mae, r2 = (comparison.figures(result, 0, figure) for figure in range(3))
        p = comparison.p_values[0, result, baseline]
        cells = [
            METHODS[comparison.methods[result]].label.en,
            *(f"{round(value, 9):#.4g}" for value in (rmse.mean(), rmse.std(ddof=1), rmse.max(), mae.mean())),
            f"{r2.mean():.4f}",
            "" if result == baseline else "< 0.001" if p < 0.001 else f"{p:.3f}",
        ]
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def coating() -> str:
    return f"""## Zinc coating weight

Simulated, with 3% noise; errors are in g/m². A 4-8-1 network on four rolling windows, each of 1,000 rows
to train and the next 200 to test, with 10 runs on each.

{compared(*opened("coating"), SAMPLE["coating"].comparing)}
"""


def comfort() -> str:
    table, recipe = opened("comfort")
    lines = []
    for seed in range(1, 6):
        points = finish(train(table, with_settings(recipe, seed=seed))).points
        errors = np.abs(points.predicted - points.measured)[points.parts == Part.TEST]
        lines.append(f"| {seed} | {len(errors)} | {errors.mean():.4f} | {errors.max():.4f} |")
    rows = "\n".join(lines)
    return f"""## Thermal comfort

PMV computed by ISO 7730 for {len(table):,} random conditions within the standard's ranges. BSA-BP with hidden
layers of {recipe.settings.hidden[0]} and {recipe.settings.hidden[1]} units, for at most \
{recipe.settings.trainer.epochs} epochs. A published BP fit, on its own rows, has a mean error
of 0.026 and a largest error of 0.113.

| Seed | Test rows | Mean error | Largest error |
|--:|--:|--:|--:|
{rows}
"""


def air(data: Path) -> str:
    table = read_table(data / "tables" / "air_chengdu.csv")
    recipe = SAMPLE["air"].set_up(table, Recipe(roles={}))
    first, last = table["date"].values[[-CHENGDU_DAYS, -1]].astype("datetime64[D]")
    steps = Steps(rules=(Rule("date", ">=", str(first)),))
    recipe, plan = replace(recipe, steps=steps), replace(SAMPLE["air"].comparing, all_rows=True)
    selection = recipe.select(table)
    correlations = correlate(selection)
    pairs = zip(correlations.names[1:], correlations.r[1:, 0], strict=True)
    strengths = ", ".join(f"{name.split('_')[0]} {r:.2f}" for name, r in pairs)
    ahead = replace(recipe, steps=replace(steps, lags={correlations.names[0]: (0,)}, horizon=1))
    return f"""## PM2.5

Real daily air quality of Chengdu: the {CHENGDU_DAYS:,} days from {first} to {last}. Errors are in μg/m³.
The newest fifth, {len(selection.rows(Part.TEST))} days, is the test. 5 hidden units, 50 particles, 10 runs.
Pearson's r with PM2.5 on the earlier days: {strengths};
the largest two-tailed p is {correlations.p[1:, 0].max():.2g}.

**Same day**: PM2.5 from the other five pollutants of that day. This is an estimate, and no forecast.
A published result for Chengdu (RMSE 6.364, MAE 4.231, R² 0.944) is called next-day, but is at this level.

{compared(table, recipe, plan)}

**Next day**: a true forecast, from the six readings of the day before.

{compared(table, ahead, plan)}
"""


def function() -> str:
    return f"""## Test function

y = sin 2x + 0.5 cos 5x + 0.2 x² at 301 points from −3 to 3, without noise. A 1-8-4-1 network,
10 random splits.

{compared(*opened("function"), SAMPLE["function"].comparing)}
"""


def boston(data: Path) -> str:
    table = read_table(data / "tables" / "boston.csv")
    plan = Comparing(methods=tuple(CLASSIC_METHODS), all_rows=True)
    recipe = Recipe(roles=suggest_roles(table), settings=Settings(method="pso-bp"))
    recipe = with_settings(recipe, hidden=20, order="none", test_share=BOSTON_TEST_ROWS / len(table))
    return f"""## Boston housing

Real data (Harrison and Rubinfeld 1978); errors are in $1,000. A 13-20-1 network, 10 random splits into
450 rows to train and validate and 56 to test.

**Single rows held out** (`--set find_batches=off`): the test rows have neighbours from their own town among
the training rows.

{compared(table, with_settings(recipe, find_batches="off"), plan)}

**Whole batches held out**, the default: a town's rows share several inputs, so they are
[found as a batch](preparing.md#which-rows-are-held-out) and stay on one side. The sizes then vary.

{compared(table, recipe, plan)}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    sections = [OPENING, coating(), comfort(), air(data), function(), boston(data)]
    PAGE.write_text("\n".join(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
