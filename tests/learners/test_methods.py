from pathlib import Path
from threading import Event

import numpy as np
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.engine.records import Ending
from psobp_desktop.features.encoding import fit_quantity
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.classic.diagnosis import on_bp, on_the_swarm
from psobp_desktop.learners.classic.learner import CLASSIC_METHODS
from psobp_desktop.learners.fitted import Preview
from psobp_desktop.learners.methods import LABELS, METHODS
from psobp_desktop.learners.settings import Settings, changed, declared
from psobp_desktop.learners.stages import Stage
from psobp_desktop.model.heads import NumberHead
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.runs.training import train
from psobp_desktop.views.run.charts import training_charts
from tests.tables import column, kiln, recipe_for, table_of, trained

SWARM_METHODS = [name for name, method in CLASSIC_METHODS.items() if method.swarm]


def weights_of(**settings):
    return trained(kiln(60), **{"iterations": 25, "epochs": 5} | settings).model.members[0].weights.tobytes()


@pytest.mark.parametrize("method", SWARM_METHODS)
def test_every_swarm_spends_the_same_budget_and_ends_in_a_model(method):
    run = trained(kiln(300), method=method, population=12, epochs=100)
    assert (run.swarm.evaluations, run.bp is None) == (120, method == "pso")
    assert run.swarm.curves[-1, 0] < run.swarm.curves[0, 1]
    assert method == "pso" or run.scores[0].model.test.rmse < run.scores[0].linear.test.rmse / 2


@pytest.mark.parametrize(
    ("base", "changes"),
    [
        ("method=pso-bp", "activation=logistic scaling=minmax loss=mae l2=0.01 goal=0.9 refine_epochs=1"),
        ("method=pso", "position_range=layer position_limit=2 boundary=clip c1=1 c2=1 speed_limit=0.1"),
        ("method=pso", "inertia_start=0.5 inertia_end=0.1 loss=huber"),
        ("method=ipso-bp", "moving_factors=off c_high=2 c_low=1 chaotic_start=off"),
        ("method=ga-pso-bp", "hybrid=serial hybrid=parallel genetic_share=0.6 mutation_rate=0.5"),
        ("method=ga-bp", "crossover_rate=0.1 tournament=1 elites=9"),
        ("method=de-bp", "de_f=0.2 de_cr=0.2"),
        ("method=bsa-bp", "bsa_c=1 bsa_s=1 bsa_a1=2 bsa_a2=2 bsa_fq=3"),
        ("method=bp", "trainer=br trainer=scg trainer=gdm start=nguyen-widrow mu=10"),
        ("method=bp trainer=gdm", "learning_rate=0.1 momentum=0"),
        ("method=bp trainer=scg", "scg_sigma=0.1 scg_lambda=1"),
        ("method=bp loss=huber", "huber_delta=0.1"),
    ],
)
def test_each_setting_changes_the_model(base, changes):
    settings = dict(entry.split("=") for entry in base.split())
    changed_ones = [weights_of(**settings | dict([entry.split("=")])) for entry in changes.split()]
    assert weights_of(**settings) not in changed_ones


def test_a_hidden_setting_changes_nothing():
    assert weights_of(method="pso", refine_epochs=3, trainer="br") == weights_of(method="pso")


@pytest.mark.parametrize(
    ("entries", "shown", "hidden"),
    [
        ({"method": "linear"}, "seed order", "hidden scaling loss goal population trainer patience"),
        ({"method": "pso"}, "hidden c1 goal", "c_high trainer refine_epochs de_f"),
        ({"method": "ipso-bp"}, "c_high levy_jumps mu", "c1 start hybrid"),
        ({"method": "ipso-bp", "moving_factors": "关"}, "c1", "c_high"),
        ({"method": "ga-pso-bp", "hybrid": "serial"}, "elites inertia_end", "levy_jumps"),
        ({"method": "bp", "trainer": "br", "size_search": "one"}, "start mu", "hidden patience c1 momentum"),
    ],
)
def test_only_what_applies_is_shown(entries, shown, hidden):
    settings = changed(Settings(), entries)
    applying = {name for name, item in declared().items() if item.applies(settings)}
    assert applying >= set(shown.split()) and applying.isdisjoint(hidden.split())


def test_every_setting_reads_its_own_default_and_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/methods.md").read_text("utf-8")
    for name, item in declared().items():
        assert item.parse(item.typed(Settings())) == item.value(Settings())
        assert not item.group or f"| `{name}` | {item.typed(Settings())} |" in manual


@pytest.mark.parametrize(
    ("scaling", "expected"), [("z-score", [-1, 1, 3]), ("minmax", [-1, 1, 3]), ("minmax01", [0, 1, 2])]
)
def test_scalings_come_from_the_given_rows_only(scaling, expected):
    values = column("x", [10, 14, 18])
    head = NumberHead(fit_quantity(values, np.arange(2), scaling, False))
    assert head.encode(values.values) == pytest.approx(expected)
    assert head.decode(np.array(expected)) == pytest.approx(values.values)


@pytest.mark.parametrize(
    ("trainer", "hidden", "used"), [("lm", "90,70", "Scaled conjugate"), ("br", "40,40", "Levenberg")]
)
def test_a_network_too_large_for_its_trainer_moves_to_one_that_fits(trainer, hidden, used):
    run = trained(kiln(60), method="bp", trainer=trainer, hidden=hidden, epochs=3)
    assert run.notes[0].en.startswith(used) and run.bp.curves[-1, 0] < run.bp.curves[0, 0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"hidden": "400,300"}, "100,000"), ({"hidden": 900, "population": 1000}, "population")],
)
def test_sizes_past_the_limits_are_refused(settings, words):
    with pytest.raises(UserError, match=words):
        trained(kiln(), method="pso-bp", **settings)


@pytest.mark.parametrize(("layers", "first", "last"), [("one", (3,), (12,)), ("two", (3, 1), (12, 6))])
def test_the_size_search_keeps_the_lowest_validation_error(layers, first, last, tmp_path):
    save_run(trained(kiln(), method="bp", size_search=layers, epochs=10), tmp_path / "a.psobp")
    run = load_run(tmp_path / "a.psobp")
    best = min(run.sizes, key=lambda trial: trial.validation_error)
    assert (run.sizes[0].hidden, run.sizes[-1].hidden) == (first, last)
    assert run.model.members[0].network.sizes[1:-1] == best.hidden
    rmse = best.validation_error**0.5 * run.model.targets[0].spread
    assert run.scores[0].model.validation.rmse == pytest.approx(rmse, 1e-3)
    assert training_charts(run)[0].series[1].x.tolist() == [best.hidden[0]]


def test_a_stopped_size_search_keeps_the_best_so_far():
    table, stop = table_of(kiln()), Event()

    def watch(step):
        if isinstance(step, Preview) and step.network.sizes[1] == 5:
            stop.set()

    run = finish(train(table, recipe_for(table, method="pso-bp", size_search="one"), stop), watch)
    assert "from 3 to 4" in run.notes[0].en


def stage(*curves, best=-1, ending=Ending.limit):
    return Stage(curves=np.column_stack(curves), best_step=best, ending=ending, seconds=0)


FALLING, LEVEL = np.linspace(1, 0.1, 100), np.maximum(np.linspace(1, -1, 100), 0.1)
DIPPING = 0.2 + np.abs(np.linspace(-0.3, 0.69, 100))


@pytest.mark.parametrize(
    ("best", "diversity", "bp", "words"),
    [
        (LEVEL, np.where(np.arange(100) < 20, 1, 0.001), None, "collapsed onto one point at iteration 21"),
        (LEVEL, FALLING, None, "levelled off"),
        (FALLING, FALLING, None, "Raise the iterations, or"),
        (FALLING, FALLING, stage(FALLING, FALLING), "took off 90%"),
        (FALLING, FALLING, stage(FALLING, FALLING, best=1), "BP added little"),
    ],
)
def test_the_diagnosis_of_a_swarm(best, diversity, bp, words):
    assert words in on_the_swarm(stage(best, best, diversity), bp, 100).en


@pytest.mark.parametrize(
    ("bp", "words"),
    [
        (stage(FALLING, DIPPING, best=30), "turned upward after epoch 30"),
        (stage(FALLING, DIPPING, best=99), "may overfit"),
        (stage(FALLING, FALLING), "Raise the epochs"),
        (stage(FALLING, LEVEL), "levelled off"),
    ],
)
def test_the_diagnosis_of_bp(bp, words):
    assert words in on_bp(bp).en


def test_too_high_a_learning_rate_is_named():
    run = trained(kiln(), method="bp", trainer="gdm", learning_rate=9)
    assert "Lower the learning rate" in run.curve_remarks[0].en


def test_every_label_has_its_setting():
    assert LABELS.keys() == declared().keys()


@pytest.mark.parametrize("method", ["auto", "pso-bp", "pso", "bp", "linear"])
def test_a_learner_describes_what_its_fit_does(method):
    run = trained(kiln(), method=method, effort="quick", iterations=3, epochs=4)
    settings, learner = run.recipe.settings, METHODS[method]
    stage = learner.bp_stage(settings)
    assert learner.swarm_iterations(settings) == (len(run.swarm.curves) if run.swarm else 0)
    assert (stage.most_steps if stage else 0) == run.epochs
    assert learner.needs_validation_rows == bool(
        len(run.recipe.select(table_of(kiln())).rows(Part.VALIDATION))
    )
