import json

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication, QTabWidget

from psobp_desktop.cli import main
from psobp_desktop.core.verdict import Tone
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.monitoring.periods import PeriodKind, period_of
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.document import Grid
from psobp_desktop.views.monitor.report import period_report


def welds(kind, rows=400, seed=0):
    rng = np.random.default_rng(seed)
    heat, force = rng.normal(size=(2, rows)).round(3)
    level = heat + rng.normal(0, 0.2, rows)
    labels = {
        "two": np.where(level > 0.8, "fail", "pass"),
        "zero-one": (level > 0.8).astype(int),
        "several": np.select([level > 0.7, level < -0.7], ["burnt", "cold"], "normal"),
        "codes": np.digitize(level, [-0.7, 0.7]) + 1,
    }[kind]
    return pd.DataFrame(
        {"heat": heat, "force": force, "line": rng.choice(["A", "B"], rows), "result": labels}
    )


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def train(user, path):
    user.drop(path)
    user.choose(user.tab.target, "result")
    user.train(epochs="30")
    return user.workspace.runs.current.run


def walk(user, look=lambda: None):
    for page in Page:
        tab = user.go(page)
        look()
        for tabs in [own for own in tab.findChildren(QTabWidget) if own.isVisible()]:
            for place in filter(tabs.isTabVisible, range(tabs.count())):
                user.go(place, tabs)
                look()


@pytest.mark.parametrize("kind", ["two", "several", "zero-one"])
def test_every_page_and_command_works_with_classes(user, tmp_path, capsys, kind):
    problems, workspace = [], user.workspace
    workspace.problem.connect(problems.append)
    run = train(user, saved(welds(kind), tmp_path / "welds.csv"))
    head, newer = run.model.class_head, welds(kind, 150, seed=1)
    path, model = saved(newer, tmp_path / "newer.csv"), tmp_path / "welds.psobp"
    assert ("catches" if len(head.classes) == 2 else "right") in user.tab.verdict.headline.text()
    assert user.tab.class_overview.isVisible() and not user.tab.tolerance.isVisible()
    user.click(user.tab.save_button, model)
    user.click(user.tab.report_button, tmp_path / "report.docx")

    predict = user.go(Page.PREDICT)
    user.click(predict.template_button, tmp_path / "entry.xlsx")
    assert list(pd.read_excel(tmp_path / "entry.xlsx", engine="openpyxl")) == ["heat", "force", "line"]
    workspace.predictions.paste([["3", "0", "A"]], 0, 0)
    workspace.predictions.predict_file(path)
    user.wait()
    workspace.health.check_files(workspace.predictions.sources)
    workspace.monitor.set_up(Setup(source=str(path), log=str(tmp_path / "log.sqlite")))
    walk(user)
    assert predict.typed.sides.cells.cell(0, 0) in ("fail", "burnt", "1")
    shown = [predict.from_file.sides.cells.cell(row, 0) for row in range(len(newer))]
    assert np.mean(shown == newer["result"].astype(str)) > 0.8
    assert not workspace.health.check.health.is_alarm
    card = user.go(Page.MONITOR).now.cards[0]
    assert card.value.text() == shown[-1] and str(newer["result"].iloc[-1]) in card.lab.text()
    workspace.set_points.set_goal(head.probability_names[head.event], ">80%")
    workspace.set_points.set_adjustable(workspace.set_points.steady.variables[0], "")
    workspace.set_points.find()
    user.wait()
    assert workspace.set_points.answer.predicted[head.event] == pytest.approx(0.8, abs=0.02)
    workspace.health.retrain()
    user.wait()
    assert min(workspace.health.retrained.contests[0].accuracies) > 0.7
    assert not problems

    def command(*words):
        capsys.readouterr()
        assert not main(list(map(str, words))), capsys.readouterr().err
        return json.loads(capsys.readouterr().out) if "--json" in words else None

    for suffix in ("xlsx", "pdf"):
        command("report", model, "--out", tmp_path / f"model.{suffix}")
        command("predict", model, path, "--out", tmp_path / f"rows.{suffix}")
    assert command("explain", model, path, "--json")["importance"]["result"]["heat"] > 0.8
    checked = command(
        "check", model, path, "--out", tmp_path / "health.xlsx", "--retrain", tmp_path / "new.psobp", "--json"
    )
    assert checked["targets"]["result"]["accuracy"] == np.mean(shown == newer["result"].astype(str))
    event = head.labels[head.event]
    advice = command("optimise", model, "--goal", f"result={event}", "--out", tmp_path / "set.xlsx", "--json")
    assert advice["reached"] and advice["predicted"][f"result_p_{event}"] > 0.89
    command("watch", model, path, "--log", tmp_path / "own.sqlite", "--once", "--out", tmp_path / "log.csv")
    assert pd.read_csv(tmp_path / "log.csv", dtype=str)["result_predicted"].tolist() == shown
    assert main(["check", str(model), str(path), "--correct", str(tmp_path / "no.psobp")]) == 2


@pytest.mark.parametrize("pasted", [False, True])
@pytest.mark.parametrize("answer", ["Classes", "A number"])
def test_a_few_whole_numbers_are_asked_about(user, tmp_path, answer, pasted):
    if pasted:
        QApplication.clipboard().setText(welds("codes").to_csv(sep="\t", index=False))
        user.press("Paste cells copied from Excel")
    else:
        user.drop(saved(welds("codes"), tmp_path / "codes.csv"))
    user.choose(user.tab.target, "result")
    assert "1, 2, 3" in user.tab.class_question.words.text()
    user.press(answer)
    classes = user.workspace.data.selection.classes
    assert (classes and classes.labels) == (("1", "2", "3") if answer == "Classes" else None)
    assert not user.tab.class_question.isVisible()


def test_a_threshold_is_tried_on_validation_rows_and_saved(user, tmp_path):
    run = train(user, saved(welds("two"), tmp_path / "welds.csv"))
    tab, rows = user.tab, run.classes.validation
    tab.views.setCurrentWidget(tab.decision)
    before = tab.verdict.headline.text()
    user.type(tab.decision.cost, "19")
    alarms = (rows.probabilities[:, 0] > 0.05) & (rows.actual == 1)
    assert tab.decision.threshold.text() == "0.05"
    assert f"{alarms.sum()} false alarms" in tab.decision.words.text()
    assert tab.verdict.headline.text() == before
    user.type(tab.decision.threshold, "2")
    assert not tab.decision.apply_button.isEnabled()
    user.type(tab.decision.threshold, "0.05")
    user.click(tab.decision.apply_button)
    user.click(tab.save_button, tmp_path / "welds.psobp")
    assert load_run(tmp_path / "welds.psobp").model.class_head.threshold == pytest.approx(0.05)


def test_the_monitor_alarms_on_a_failure_and_takes_labels(user, tmp_path):
    train(user, saved(welds("two"), tmp_path / "welds.csv"))
    state = user.workspace.monitor
    state.set_up(Setup(log=str(tmp_path / "log.sqlite")))
    user.wait()
    monitor = state.monitor
    monitor.enter_row({"heat": "-1", "force": "0", "line": "A"})
    assert monitor.present().judgement(0)[0] is Tone.GOOD
    monitor.enter_row({"heat": "1.8", "force": "0", "line": "A"})
    monitor.enter_result("result", " Fail ")
    present = monitor.present()
    assert present.judgement(0)[0] is Tone.POOR and present.targets[0].lab[1] == "fail"
    assert "“fail”" in present.alarms[0].words.en
    assert present.targets[0].movers[0].spec.name == "heat" and present.targets[0].movers[0].effect > 80
    report = period_report(monitor, period_of(PeriodKind.MONTH, present.entry.time))
    counts = next(block for block in report.sections[0].blocks if isinstance(block, Grid))
    assert counts.rows == [["fail", 1, 1, 1], ["pass", 1, 0, 0]]
