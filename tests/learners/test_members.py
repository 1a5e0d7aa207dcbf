"""Auto's radial-basis network and response surface, and how it holds batches out."""

import itertools
from threading import Event

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from psobp_desktop.engine.committee.evidence import SHAPES, log_evidence, shape_probabilities
from psobp_desktop.engine.committee.folds import make_folds
from psobp_desktop.engine.committee.gaussian_process import Kernel, evidence_gradient, fit_kernel, fit_radial
from psobp_desktop.engine.committee.response_surface import horseshoe_means
from psobp_desktop.engine.polynomial import NO_FACTOR, Polynomial
from psobp_desktop.engine.radial_basis import RadialBasis, radial_units
from psobp_desktop.model.members import PolynomialMember, RadialMember
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.files.model_file import load_run, save_run
from tests.learners.test_auto import auto, error_on, named
from tests.tables import table_of


def central_composite(factors, centre_points=5):
    corners, axes = list(itertools.product([-1, 1], repeat=factors)), 2**0.5 * np.eye(factors)
    return np.vstack([corners, axes, -axes, np.zeros((centre_points, factors))])


def test_the_evidence_gradient_against_finite_differences_of_scipys_density():
    rng = np.random.default_rng(0)
    x, y, logs = rng.normal(size=(15, 3)), rng.normal(size=15), rng.normal(0, 0.5, 8)

    def evidence(logs):
        kernel = Kernel.of(logs)
        return multivariate_normal.logpdf(y, cov=kernel.covariance(x, x) + kernel.noise * np.eye(15))

    numeric = [(evidence(logs + step) - evidence(logs - step)) / 2e-5 for step in 1e-5 * np.eye(8)]
    np.testing.assert_allclose(evidence_gradient(logs, x, y), numeric, atol=1e-6)


def test_the_kernel_finds_the_noise_and_the_input_that_matters():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 3))
    kernel = fit_kernel(x, np.sin(2 * x[:, 1]) + rng.normal(0, 0.2, 150), rng, Event())
    assert kernel.noise**0.5 == pytest.approx(0.2, rel=0.2)
    assert 3 * kernel.lengths[1] < min(kernel.lengths[[0, 2]])


@pytest.mark.parametrize("seed", range(3))
def test_on_thirteen_rows_no_centre_is_a_row_and_the_network_follows_the_process(seed):
    x, rng = central_composite(2), np.random.default_rng(seed)
    y = np.cos(x[:, 0]) + np.sin(x[:, 1]) + rng.normal(0, 0.05, 13)
    data = make_folds(x.astype(np.float32), y.astype(np.float32), np.arange(13), False, 6, rng)
    network, _out_of_fold = fit_radial(data, 1000, np.inf, np.random.default_rng(0), Event())
    centres = network.centres * network.lengths
    assert np.linalg.norm(centres[:, None] - x, axis=2).min() > 0.02
    kernel, new = fit_kernel(x, y, np.random.default_rng(0), Event()), rng.uniform(-1, 1, (50, 2))
    exact = kernel.covariance(new, x) @ np.linalg.solve(
        kernel.covariance(x, x) + kernel.noise * np.eye(13), y
    )
    np.testing.assert_allclose(network.outputs(new)[:, 0], exact, atol=0.05)


def test_without_noise_the_weights_still_suit_single_precision():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 2)).astype(np.float32)
    data = make_folds(x, x[:, 0] ** 2 - x[:, 1] ** 3 / 3, np.arange(60), False, 6, rng)
    network, _out_of_fold = fit_radial(data, 1000, np.inf, rng, Event())
    u, centres = x / network.lengths.astype(np.float32), network.centres.astype(np.float32)
    units = radial_units(np.square(u[:, None] - centres).sum(axis=2), network.roundness)
    single = np.column_stack([units, u, np.ones(60, np.float32)]) @ network.weights.astype(np.float32)
    np.testing.assert_allclose(single, network.outputs(x.astype(float))[:, 0], atol=3e-5)
    assert single.dtype == np.float32 and np.std(single - data.y) < 0.1 * data.y.std()


def test_the_horseshoe_against_numerical_integration():
    rng = np.random.default_rng(0)
    x = rng.normal(size=12)
    y = 0.6 * x + rng.normal(size=12)
    xx, xy, yy = (12 * np.cov(x, y, bias=True))[np.triu_indices(2)]
    variances = np.prod(rng.standard_cauchy((2, 400_000)), axis=0) ** 2
    means = xy / (xx + 1 / variances)
    evidence = (1 + variances * xx) ** -0.5 * (yy - means * xy) ** (-11 / 2)
    chains = horseshoe_means(x[:, None], y, np.ones((200, 12), bool), np.zeros(1, int), rng, Event())
    assert chains[:, 0].mean() == pytest.approx(np.average(means, weights=evidence), rel=0.05)


def test_the_descriptions_are_enough_to_predict_by_hand():
    basis = RadialBasis(np.array([1]), np.array([2.0]), np.array([[-1.0]]), 3.0, np.array([10, 0.5, 1]))
    radial = RadialMember(basis)
    assert radial.apply(np.array([[9.0, 6.0]]))[0, 0] == pytest.approx(10 * np.exp(3 - 5) + 0.5 * 3 + 1)
    description = radial.describe(["a", "b"], ["y"])
    assert description.in_front[0].rows == [["b", 2]] and description.layers[0].weights.tolist() == [
        [-1],
        [3],
    ]
    assert description.layers[1].sources == ["R1", "b"]
    products = np.array([[0, 0, NO_FACTOR], [0, 1, 2]])
    surface = PolynomialMember(Polynomial(np.array([1.0, 0, 0]), products, np.arange(1.0, 7)))
    assert surface.apply(np.array([[3.0, 5, 7]]))[0, 0] == 2 + 10 + 21 + 4 * 4 + 5 * 70 + 6
    assert surface.describe(list("abc"), ["y"]).layers[0].sources[3:] == ["a²", "a × b × c"]


def test_a_designed_experiment_gets_its_quadratic_and_keeps_it_in_the_file(tmp_path):
    def truth(x):
        return 50 + 4 * x[:, 0] - 3 * x[:, 1] ** 2 + 2 * x[:, 0] * x[:, 2]

    x, rng = central_composite(3), np.random.default_rng(0)
    run, new = (
        auto(named(x) | {"y": truth(x) + rng.normal(0, 0.2, 19)}, test_share=0),
        rng.uniform(-1, 1, (99, 3)),
    )
    assert error_on(run, named(new), truth(new)) < 0.25 and "quadratic response surface" in str(run.notes[0])
    save_run(run, tmp_path / "design.psobp")
    before, after = (
        predict(own.model, table_of(named(new))) for own in (run, load_run(tmp_path / "design.psobp"))
    )
    assert (before.predicted == after.predicted).all()


@pytest.mark.parametrize("lost", [[], [4]], ids=["whole", "an axial run lost"])
def test_centre_points_leave_one_by_one_so_that_the_curvature_is_seen(lost):
    def truth(x):
        return 50 + x[:, 0] - 3 * x[:, 0] ** 2 - 2 * x[:, 1] ** 2 + x.prod(axis=1)

    x, rng = np.delete(central_composite(2), lost, axis=0), np.random.default_rng(0)
    run = auto(named(x) | {"y": truth(x) + rng.normal(0, 0.1, len(x))}, test_share=0)
    at_centre = run.points.out_of_fold[np.isin(run.points.rows, np.flatnonzero(~x.any(axis=1)))]
    assert at_centre[:, 0] == pytest.approx([50] * 5, abs=0.5)
    new = rng.uniform(-1, 1, (99, 2))
    assert error_on(run, named(new), truth(new)) < 0.2


@pytest.mark.parametrize("lopsided", [False, True])
def test_on_few_rows_the_radial_network_reads_plain_inputs_unless_they_need_bending(lopsided):
    rng = np.random.default_rng(0)
    u = rng.uniform(-1, 1, (40, 2))
    y = np.exp(-3 * np.square(u).sum(axis=1)) + rng.normal(0, 0.03, 40)
    run = auto(named(np.exp(3 * u) if lopsided else u) | {"y": y}, test_share=0)
    (radial,) = (member for member in run.model.members if isinstance(member, RadialMember))
    assert (radial.transform is not None) == lopsided


def test_the_evidence_against_numerical_integration_of_scipys_density():
    rng = np.random.default_rng(0)
    roots, y = rng.normal(size=(2, 6, 3)), rng.normal(size=6)
    covariances, residuals = roots @ roots.swapaxes(1, 2) + np.eye(6), y - np.linspace(-30, 30, 601)[:, None]
    first, second = (
        sum(multivariate_normal(cov=scale * own).pdf(residuals).sum() for scale in np.logspace(-3, 3, 60))
        for own in covariances
    )
    assert np.subtract(*log_evidence(covariances, y)) == pytest.approx(np.log(first / second), abs=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_evidence_finds_the_shape_of_a_design(shape):
    x, rng = np.array(list(itertools.product(np.linspace(-1.4, 1.4, 5), repeat=2))), np.random.default_rng(0)
    a, b = x.T
    y = {"linear": a - b, "surface": a * b - a**2, "radial": np.sin(2 * a) * np.cos(b)}[shape]
    data = make_folds(x, y + rng.normal(0, 0.05, 25), np.arange(25), False, 4, rng)
    assert SHAPES[shape_probabilities(data, Event()).argmax()] == shape


@pytest.mark.parametrize("seed", range(3))
def test_a_design_with_no_run_to_spare_gets_its_quadratic_though_no_fold_can_fit_it(seed):
    def truth(x):
        a, b, c = x.T
        return 50 + 6 * a + 5 * b - 4 * c + 3 * a * b - 2 * a * c + 2 * b * c - 3 * a**2 - 2 * b**2 + c**2

    edges = [own for own in itertools.product([-1.0, 0, 1], repeat=3) if own.count(0) == 1]
    x, rng = np.vstack([np.delete(edges, seed, axis=0), np.zeros((3, 3))]), np.random.default_rng(seed)
    run = auto(named(x) | {"y": truth(x) + rng.normal(0, 0.2, len(x))}, test_share=0)
    (surface,) = (member for member in run.model.members if isinstance(member, PolynomialMember))
    new = rng.uniform(-1, 1, (99, 3))
    assert surface.share > 0.7 and error_on(run, named(new), truth(new)) < 0.7


def test_a_mixture_gets_scheffes_form():
    def truth(x):
        return x @ [5, 3, 2] + 6 * x[:, 0] * x[:, 1] + 60 * x.prod(axis=1)

    rng = np.random.default_rng(0)
    x = np.array([own for own in itertools.product(range(5), repeat=3) if sum(own) == 4]) / 4
    run, new = (
        auto(named(x) | {"y": truth(x) + rng.normal(0, 0.05, 15)}, test_share=0),
        rng.dirichlet([1] * 3, 99),
    )
    assert error_on(run, named(new), truth(new)) < 0.1 and "Scheffé" in str(run.notes[0])


def test_the_stated_error_and_the_interval_are_those_of_new_batches():
    def simulated(seed):
        rng = np.random.default_rng(seed)
        recipe, own = np.repeat(rng.normal(size=(300, 4)), 5, axis=0), np.repeat(rng.normal(size=300), 5)
        age = rng.normal(size=1500)
        return named(recipe) | {"age": age, "y": recipe[:, 0] + age + own + rng.normal(0, 0.1, 1500)}

    run, fresh = auto(simulated(0), test_share=0), simulated(1)
    stated = ~np.isnan(run.points.out_of_fold[np.argsort(run.points.rows), 0]).reshape(300, 5)
    assert (stated.all(axis=1) == stated.any(axis=1)).all() and stated.mean() == 0.5
    assert run.scores[0].model.validation.rmse > 0.8 * error_on(run, fresh, fresh["y"])
    answer = predict(run.model, table_of(fresh))
    assert np.mean((answer.low[:, 0] <= fresh["y"]) & (fresh["y"] <= answer.high[:, 0])) > 0.83
