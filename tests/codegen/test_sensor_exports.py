"""A soft sensor's block, scan by scan, against `predict` on the same log."""

import runpy
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import psobp_desktop as psobp
from psobp_desktop.codegen import export_notes, save_export
from psobp_desktop.codegen.program import CategoryInput, program_of
from psobp_desktop.codegen.soft_sensor import OUTCOMES, sensor_block
from psobp_desktop.core.status import Flag
from psobp_desktop.core.table import ReadOptions
from psobp_desktop.model.corrector import LabResultFate
from psobp_desktop.model.logarithm import Logarithm
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading.frames import read_frame
from tests.codegen import runners
from tests.codegen.test_exports import RUNNERS
from tests.model.test_soft_sensor import LOG

STEP, DELAY, TARGETS = 120.0, 720.0, ["purity", "colour"]
PLANT = LOG.assign(grade=np.where(np.arange(len(LOG)) // 50 % 2, "A", "B"), colour=np.exp(LOG.purity / 10))


@pytest.fixture(scope="module")
def run():
    """Two targets, of which one is on a logarithmic scale; a category, a rule and given dynamics."""
    dynamics = {"feed": "24min,16min", "heat": "7min,0min", "idle": "0min,0min"}
    options = {"soft_sensor": True, "lab_delay": "12min", "method": "linear", "dynamics": dynamics}
    run = psobp.train(PLANT[:1200], TARGETS, keep="idle<4", **options)._run
    first, second = run.model.heads
    logarithm = Logarithm(offset=1.0, top=200.0, centre=-0.3, spread=0.25)
    heads = (replace(first, shift=0.1), replace(second, logarithm=logarithm, bias=0.01))
    return replace(run, model=replace(run.model, heads=heads))


def troubled_log():
    """With uneven rows, a break, gaps, a broken rule, a wild result, a step and a silent lab."""
    log = PLANT[2000:2330].reset_index(drop=True)
    samples = np.flatnonzero(log.purity.notna())
    log["time"] += pd.to_timedelta(np.random.default_rng(3).integers(-15, 15, len(log)), "s")
    log.loc[samples[10], "purity"] += 40
    log.loc[samples[20] :, "purity"] += 25
    log.loc[[30, 31, *range(90, 125)], "feed"] = np.nan
    log.loc[95:125, "heat"] = np.nan
    log.loc[samples[30], "idle"] = 9.0
    log.loc[samples[23] : samples[28], TARGETS] = np.nan
    return log.drop(index=[50, 51, *range(270, 300)]).reset_index(drop=True)


def scans_of(log, ports):
    """For each row: the time since the last, the readings, and the results now due with their ages."""
    times = (log.time - log.time[0]).dt.total_seconds().to_numpy()
    waiting, scans = list(np.flatnonzero(log.purity.notna())), []
    for row, elapsed in enumerate(np.diff(times, prepend=0)):
        due = [sample for sample in waiting if times[sample] + DELAY <= times[row]]
        del waiting[: len(due)]
        results = [(log.loc[at, TARGETS].tolist(), float(times[row] - times[at])) for at in due]
        scans.append((float(elapsed), [log[entry.item.spec.name].tolist()[row] for entry in ports], results))
    return scans


def in_python(path, program, scans):
    module = runpy.run_path(str(path))
    assert module["check"]() == 0
    sensor, answers, outcome = module["SoftSensor"](), [], 0
    for elapsed, row, results in scans:
        for values, age in results:
            outcome, _other = (sensor.lab(*pair, age - elapsed) for pair in zip(TARGETS, values, strict=True))
            outcome = OUTCOMES[LabResultFate(outcome)]
        found = sensor.scan({e.item.spec.name: x for e, x in zip(program.ports, row, strict=True)}, elapsed)
        answers.append(
            [*(found[name] for name in program.result_names), runners.flags_in(found["status"]), outcome]
        )
    return answers


def in_c(path, program, scans):
    lines, shown = [], "".join(f'printf("%.17g ", out.{name});' for name in program.results)
    for elapsed, row, results in scans:
        for (purity, colour), age in results:
            lines.append(f"outcome = psobp_model_lab_purity(&state, {purity}, {age - elapsed});")
            lines.append(f"psobp_model_lab_colour(&state, {colour}, {age - elapsed});")
        given = ", ".join(repr(x).replace("nan", "NAN").replace("'", '"') for x in row)
        lines.append(f"scan({elapsed}, (psobp_model_inputs){{{given}}});")
    return runners.compiled(
        path,
        "static psobp_model_state state; static int outcome;\n"
        "static void scan(double elapsed, psobp_model_inputs in) {psobp_model_results out;"
        f"int status = psobp_model_scan(&state, elapsed, &in, &out);"
        f'{shown} printf("%d %d\\n", status, outcome);}}\n'
        f"int main(void) {{{''.join(lines)} return psobp_model_check() + psobp_model_check();}}",
    )


def in_plc(path, program, scans):
    block, answers = runners.checked_block(path), []
    for elapsed, row, results in scans:
        for values, age in results:
            for target, value in zip(TARGETS, values, strict=True):
                # A result is held for two scans, and counts once.
                for _scan in range(2):
                    block(
                        elapsed=0,
                        **{f"lab_{target}": value, f"age_{target}": age - elapsed, f"new_{target}": 1},
                    )
            block(new_purity=False, new_colour=False)
        inputs = (runners.wired(entry, x).items() for entry, x in zip(program.ports, row, strict=True))
        scan = block(elapsed=elapsed, **dict(chain(*inputs)))
        answers.append([*runners.answer_of(scan, program), scan["outcome_purity"]])
    return answers


def exported(run, path):
    save_export(run, path)
    return sensor_block(program_of(run, "model")).program


def by_the_app(run, log):
    found = predict(run.model, read_frame(log, ReadOptions(), run.model.known_specs))
    return found, np.stack([found.predicted, found.low, found.high], axis=2).reshape(len(log), -1)


@pytest.mark.parametrize(
    ("suffix", "runner", "tolerance"), [(".py", in_python, 1e-7), (".c", in_c, 1e-7), (".st", in_plc, 1e-3)]
)
def test_a_block_agrees_with_predict_on_a_troubled_log(run, suffix, runner, tolerance, tmp_path):
    program, log = exported(run, path := tmp_path / f"model{suffix}"), troubled_log()
    answers = np.array(runner(path, program, scans_of(log, program.ports)), dtype=float)
    prediction, expected = by_the_app(run, log)
    spreads = np.repeat([target.spread for target in run.model.targets], 3)
    np.testing.assert_allclose(answers[:, :6] / spreads, expected / spreads, rtol=0, atol=tolerance)
    statuses = [runners.flags_in(prediction.status(row).en) for row in range(len(log))]
    assert answers[:, 6].tolist() == statuses and 0 in statuses
    assert (
        np.bitwise_or.reduce(statuses) & (wanted := Flag.GAP + Flag.RULE + Flag.STEADY + Flag.NO_RESULT)
        == wanted
    )
    assert set(answers[:, 7]) == {0, *OUTCOMES.values()}


def test_many_short_scans_give_what_one_a_step_gives(run, tmp_path):
    """A reading stands for the time since the one before, so each is given from then on."""
    program, log = exported(run, path := tmp_path / "model.c"), PLANT[2000:2060].reset_index(drop=True)
    first, *later = scans_of(log, program.ports)
    quick = [
        (STEP / 7, row, results if part == 6 else []) for _step, row, results in later for part in range(7)
    ]
    answers = in_c(path, program, [first, *quick])
    np.testing.assert_allclose(answers[::7, :6], by_the_app(run, log)[1], rtol=1e-7)


def test_nothing_raises_a_floating_point_exception_or_spoils_the_block_for_good(run, tmp_path):
    program = exported(run, path := tmp_path / "model.scl")
    block, rng = runners.checked_block(path), np.random.default_rng(0)
    wild = [np.nan, np.inf, -np.inf, 3e38, -1e36, 1e24, -1e12, 2e4, -3e3, 1e-40, 0.0]
    usual = {entry.identifier: 1 for entry in program.ports} | {"elapsed": STEP}
    usual |= {"lab_purity": 50, "lab_colour": 150, "age_purity": STEP, "age_colour": STEP}
    numbers = set(usual) - {entry.identifier for entry in program.ports if isinstance(entry, CategoryInput)}
    for scan in range(400):
        spoilt = {name: rng.choice(wild) for name in sorted(numbers) if rng.random() < 0.12}
        found = block(**usual | spoilt, new_purity=scan % 2, new_colour=scan % 2)
        assert np.isfinite(runners.answer_of(found | {"status": 0}, program)).all()
    block(**usual | {"elapsed": 1e5})
    for scan in range(200):
        found = block(**usual, new_purity=scan % 2, new_colour=scan % 2)
    assert found["status"] == 0 and found["out_purity_predicted"] == pytest.approx(50, abs=0.5)


def test_a_column_with_two_paths_is_given_once_and_formulas_are_computed(tmp_path):
    log = LOG[:1500].assign(purity=LOG.purity + 2 * LOG.feed.shift(40))
    options = {"soft_sensor": True, "method": "linear", "formulas": {"ratio": "idle/(heat+20)"}}
    run = psobp.train(log, "purity", **options)._run
    program = exported(run, tmp_path / "model.st")
    assert run.model.features.computed and len(program.ports) == 3 < len(program.inputs)
    runners.checked_block(tmp_path / "model.st")
    save_export(run, tmp_path / "model.py")
    sensor, later = (
        runpy.run_path(str(tmp_path / "model.py"))["SoftSensor"](),
        LOG[2000:2100].assign(purity=np.nan),
    )
    found = [sensor.scan(row, STEP)["purity"] for row in later.to_dict("records")]
    np.testing.assert_allclose(found, by_the_app(run, later)[1][:, 0])


@pytest.mark.parametrize("suffix", [".onnx", ".m"])
def test_a_format_without_memory_holds_the_steady_state_and_says_so(run, suffix, tmp_path):
    save_export(run, path := tmp_path / f"model{suffix}")
    program, steady = program_of(run, "model"), PLANT[2000:2001]
    rows = [[steady[entry.item.spec.name].tolist()[0] for entry in program.inputs]] * 2
    answers = RUNNERS[suffix](path, program, rows)
    np.testing.assert_allclose(answers[0][:6], by_the_app(run, steady)[1][0])
    (note,) = export_notes(run, suffix)
    assert "takes no lab results" in note and note.encode() in path.read_bytes()
    assert b"RMSE" not in path.read_bytes()
