from itertools import count
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest

from psobp_desktop.engine.network import Network
from psobp_desktop.engine.records import Ending
from psobp_desktop.engine.search import diversity, run_swarm, search
from psobp_desktop.engine.settings import SwarmSettings
from psobp_desktop.engine.swarms.pso import ParticleSwarm


def test_two_pso_steps_by_hand():
    starts = iter([np.array([[0.9], [-0.5], [0.5]]), np.array([[0.3], [0.1], [-0.2]])])
    draws = SimpleNamespace(
        uniform=lambda *_: next(starts), random=lambda _: np.array([[[0.2]] * 3, [[0.4]] * 3])
    )
    swarm = ParticleSwarm(1, SwarmSettings(population=3, iterations=3, c1=1, c2=2), draws)
    swarm.tell(np.array([1.0, 3.0, 2.0]))
    # w = 0.9. 0.9 + 0.27 bounces to 0.83; the speed 0.09 + 0.8 * 1.4 is capped at 0.4; -0.18 + 0.8 * 0.4.
    assert swarm.ask().ravel() == pytest.approx([0.83, -0.1, 0.64])
    swarm.tell(np.array([5.0, 4.0, 0.5]))
    # w = 0.4, and only the last particle has improved: it now leads.
    speeds = [0.4 * -0.27 + 0.2 * 0.07 + 0.8 * -0.19, 0.4, 0.4 * 0.14]
    assert swarm.ask().ravel() == pytest.approx(np.add([0.83, -0.1, 0.64], speeds))
    assert swarm.leaders(3).ravel() == pytest.approx([0.64, 0.9, -0.5])


def test_particles_stay_inside_the_bounds(rng):
    swarm = ParticleSwarm(5, SwarmSettings(position_limit=0.5, speed_limit=1, inertia_start=2), rng)
    for _ in range(50):
        swarm.tell(-swarm.ask().sum(axis=1))
        assert np.abs(swarm.ask()).max() <= 0.5


FUNCTIONS = {
    "sphere": (lambda z: (z**2).sum(1), 1e-6),
    "rosenbrock": (
        lambda z: (100 * (z[:, 1:] + 1 - (z[:, :-1] + 1) ** 2) ** 2 + z[:, :-1] ** 2).sum(1),
        0.05,
    ),
    "rastrigin": (lambda z: (z**2 + 10 - 10 * np.cos(2 * np.pi * z)).sum(1), 0.3),
}


@pytest.mark.parametrize(("function", "share"), FUNCTIONS.values(), ids=FUNCTIONS)
def test_pso_beats_random_search_on_shifted_functions(function, share, rng, finish):
    shift, settings = rng.uniform(-3, 3, 10), SwarmSettings(iterations=300, position_limit=5)
    steps, _ = finish(run_swarm(ParticleSwarm(10, settings, rng), lambda x: function(x - shift), 300, 0))
    assert steps[-1].best < share * function(rng.uniform(-5, 5, (30 * 300, 10)) - shift).min()


@pytest.mark.parametrize(
    ("loss", "spread", "goal", "expected"),
    [
        (lambda i: 1.0, 0.001, 0, (Ending.converged, 16, 1)),
        (lambda i: 1 - 1e-6 * i, 0.001, 0, (Ending.converged, 16, 16)),
        (lambda i: 1.0, 0.1, 0, (Ending.limit, 40, 1)),
        (lambda i: 1 - 1e-5 * i, 0.001, 0, (Ending.limit, 40, 40)),
        (lambda i: 1 / i, 0.1, 0.25, (Ending.goal, 4, 4)),
    ],
)
def test_stop_rules(loss, spread, goal, expected, finish):
    positions, calls = np.array([[1.0], [1 + spread]]), count(1)
    swarm = SimpleNamespace(ask=lambda: positions, tell=lambda _: None, leaders=lambda n: positions[:n])
    steps, outcome = finish(run_swarm(swarm, lambda _: np.full(2, loss(next(calls))), 40, goal))
    assert (outcome.ending, steps[-1].iteration, outcome.best_step) == expected


def test_diversity_by_hand():
    assert diversity(np.array([[3.0, 4.0], [3.0, 6.0]]), np.array([3.0, 4.0])) == pytest.approx(1 / 5)


def test_each_step_reports_the_error_of_its_own_weights(make_rows, rng, finish):
    network = Network((3, 4, 2))
    rows = make_rows(network, 200)
    steps, outcome = finish(search(network, rows, SwarmSettings(iterations=20), 0, rng, Event()))

    def error(weights):
        return np.mean((network.forward(weights, rows.x.astype(float)) - rows.y) ** 2)

    assert [step.best for step in steps] == pytest.approx([error(step.weights) for step in steps], 1e-5)
    assert steps[-1].best < steps[0].best < steps[0].mean
    ranked = [error(weights) for weights in (outcome.weights, *outcome.runners_up)]
    assert len(ranked) == 4
    assert ranked == sorted(ranked)
    assert np.array_equal(outcome.weights, steps[outcome.best_step - 1].weights)


@pytest.mark.parametrize("done", [0, 3])
def test_stop_keeps_the_best_so_far(done, make_rows, rng, finish):
    network, stop = Network((3, 4, 1)), Event()
    run = search(network, make_rows(network, 50_000), SwarmSettings(), 0, rng, stop)
    steps = [next(run) for _ in range(done)]
    stop.set()
    later, outcome = finish(run)
    assert (later, outcome.ending, outcome.weights.shape) == ([], Ending.stopped, (21,))
    assert np.array_equal(outcome.weights, steps[-1].weights) if done else outcome.best_step == 0
