"""psobp explain"""

from argparse import Namespace

from psobp_desktop.analysis.explaining import importance_in, is_training_table
from psobp_desktop.cli.inputs import table_of
from psobp_desktop.cli.printing import notify, print_grid, print_json
from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.evaluation.verdict import verdict_line
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.views.run.explanation import Ranking


def run(arguments: Namespace) -> None:
    trained = load_run(arguments.model)
    table = table_of(arguments, trained)
    importance, seen = importance_in(trained, table), is_training_table(trained, table)
    specs = trained.model.target_specs
    rankings = {spec: Ranking(trained, importance, target) for target, spec in enumerate(specs)}
    notify([verdict_line(trained), rankings[specs[0]].basis()])
    if seen:
        words = _(
            "The model was trained on this table, so an input that only fits noise may get a share. "
            "The model's report has the shares found at training."
        )
        notify([words])
    notify(dict.fromkeys(caution for ranking in rankings.values() for caution in ranking.cautions()))
    if arguments.json:
        named = {spec.name: ranking for spec, ranking in rankings.items()}
        print_json(_figures(named) | {"rows": importance.rows, "training_table": seen})
        return
    for spec, ranking in rankings.items():
        print(labelled(spec))
        print_grid(ranking.grid())
        print()


def _figures(rankings: dict[str, Ranking]) -> dict[str, object]:
    figures: dict[str, object] = {
        key: {
            target: dict(zip(ranking.names, (ranking.percents[line] / 100).tolist(), strict=True))
            for target, ranking in rankings.items()
        }
        for line, key in enumerate(["importance", "low", "high"])
    }
    figures["correlated"] = {
        name: {"with": partner, "r": r}
        for ranking in rankings.values()
        for name, (partner, r) in ranking.correlated.items()
    }
    return figures
