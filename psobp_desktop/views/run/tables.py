"""The tables of a run, for the window, the command line and the reports."""

from dataclasses import replace

from psobp_desktop.core.language import _, listing
from psobp_desktop.core.names import labelled
from psobp_desktop.core.numerals import decimals_for, figure, plain, with_unit
from psobp_desktop.core.verdict import TONE_LABELS
from psobp_desktop.evaluation.baselines import BASELINE_LABELS
from psobp_desktop.evaluation.classes.remarks import tally_words
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.metrics import Scores
from psobp_desktop.evaluation.standing import standing
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.features.encoding import Input, Quantity
from psobp_desktop.features.splitting.split import SPLIT_LABELS, Part
from psobp_desktop.learners.settings import declared
from psobp_desktop.learners.stages import ENDINGS
from psobp_desktop.model.footprint import plc_kilobytes
from psobp_desktop.model.model import Model
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.classes.tables import class_metrics_grid
from psobp_desktop.views.document import Cell, Figure, Grid, error_decimals, figure_cell, percent_cell
from psobp_desktop.views.run.charts import part_label


def targets_grid(run: EvaluatedModel) -> Grid:
    """A table with a row for each target: its verdict, its error beside the baselines', and its hit rate."""
    if run.classes:
        grid = class_metrics_grid(run, brief=True)
        return replace(grid, tones={0: verdict(run, 0).tone})
    specs = run.model.target_specs
    standings = [standing(run, target) for target in range(len(specs))]
    tones = {target: verdict(run, target).tone for target in range(len(specs))}
    baselines = [name for name in BASELINE_LABELS if any(name in own.baselines for own in standings)]
    tolerated = any(own.tolerance for own in standings)
    header = [_("Target"), _("Verdict"), "R²", "RMSE", *(str(BASELINE_LABELS[name]) for name in baselines)]
    rows: list[list[Cell]] = []
    for spec, own, tone in zip(specs, standings, tones.values(), strict=True):
        errors = [own.scores.rmse, *map(own.baselines.get, baselines)]
        places = error_decimals(own.scores.rmse)
        hits = [percent_cell(own.hit_rate)] if tolerated else []
        figures = [figure_cell(own.scores.r2, 3), *(figure_cell(error, places) for error in errors), *hits]
        rows.append([labelled(spec), str(TONE_LABELS[tone]), *figures])
    return Grid(header + [_("Hit rate %")] * tolerated, rows, tones=tones)


def targets_note() -> str:
    return _("The figures after the model's RMSE are those of simple baselines, on the same unseen rows.")


def metrics_grid(run: Run, target: int) -> Grid:
    """A table of each part's scores, the judging part first, with the linear baseline beside it."""
    scores = run.scores[target]
    compared = not run.recipe.settings.learner.is_baseline
    header = ["", _("Rows"), "RMSE", "MAE", "R²", "R", _("Bias"), "MAPE %", "RPE %"]
    header += [_("Linear RMSE"), _("Linear R²")] if compared else []
    rows: list[list[Cell]] = []
    # The smaller error sets the digits, so that a few wild rows in one part do not round the other to 0.
    errors = (scores.model.of(part) for part in (run.judged_on(target), None))
    places = max(error_decimals(own.rmse, 4) for own in errors if own)
    for part in run.scored_parts(target):
        own, linear = scores.model.of(part), scores.linear.of(part)
        if own and linear:
            baseline = [Figure(linear.rmse, places), figure_cell(linear.r2, 4)] if compared else []
            rows.append([part_label(part, run), *_score_cells(own, places), *baseline])
    return Grid(header, rows, strong_rows=(0,))


def _score_cells(scores: Scores, places: int) -> list[Cell]:
    return [
        scores.rows,
        Figure(scores.rmse, places),
        Figure(scores.mae, places),
        figure_cell(scores.r2, 4),
        figure_cell(scores.r, 4),
        Figure(scores.bias, places),
        figure_cell(scores.mape, 2),
        figure_cell(scores.rpe, 2),
    ]


def accuracy_line(run: EvaluatedModel, target: int) -> str:
    part = run.judged_on(target)
    if (head := run.model.class_head) and run.classes:
        result = tally_words(head, run.classes.judged.scores(head))
        return _("{part}: {result}", part=part_label(part, run), result=result)
    scores = run.scores[target].model.of(part)
    assert scores is not None
    error = with_unit(scores.rmse, run.model.target_specs[target].unit)
    return _("{part} RMSE {error}", part=part_label(part, run), error=error)


def metrics_notes(run: Run, target: int) -> list[str]:
    if run.classes:
        words = _("Cross-validation: each row was predicted by a training that left it out.")
        return [words] if run.data.folds else []
    overall, notes = run.scores[target].model.all, []
    if run.data.folds:
        notes.append(
            _(
                "Cross-validation: the whole training was repeated {folds} times, each time without "
                "some rows, which it then predicted. The model itself has learnt from all rows. "
                "The likely range of its RMSE is a 90% confidence interval.",
                folds=run.data.folds,
            )
        )
    if run.points.out_of_fold is not None:
        notes.append(
            _("Validation is out of fold: training rows, each predicted by members that never saw it.")
        )
    if overall and overall.zero_rows:
        notes.append(
            _("Rows left out of MAPE because the measured value is 0: {count}.", count=overall.zero_rows)
        )
    return notes


def valid_values(item: Input) -> str:
    if isinstance(item, Quantity):
        low, high = (plain(round(end, decimals_for(end, 6))) for end in (item.low, item.high))
        return _("{low} to {high}", low=low, high=high)
    return str(listing(item.levels, most=8))


def inputs_grid(model: Model) -> Grid:
    rows: list[list[Cell]] = [
        [
            labelled(item.spec),
            valid_values(item),
            Figure(item.fill) if isinstance(item, Quantity) else next(iter(item.levels), None),
        ]
        for item in (*model.given_inputs, *model.features.computed)
    ]
    if model.refinements:  # a forecast bridges a gap with an earlier value
        return Grid([_("Input"), _("Training range")], [row[:2] for row in rows])
    return Grid([_("Input"), _("Training range"), _("A gap is filled with")], rows)


def data_grid(run: Run) -> Grid:
    sheet = run.recipe.reading.sheet
    rows: list[list[Cell]] = [[_("File"), run.data.source + (f" [{sheet}]" if sheet else "")]]
    rows.append([_("Data fingerprint"), run.data.fingerprint])
    in_turn = _("all in turn, in {folds} folds", folds=run.data.folds)
    rows.append([_("Held-out rows"), in_turn if run.data.folds else str(SPLIT_LABELS[run.data.split])])
    rows += [
        [_("{part} rows", part=part_label(part)), run.data.part_rows[part]]
        for part in Part
        if run.data.part_rows[part]
    ]
    return Grid([], rows)


def training_grid(run: Run) -> Grid:
    rows: list[list[Cell]] = [[_("Model"), str(run.title)], [_("Trained"), run.created]]
    if run.swarm:
        words = _(
            "{count} iterations, {evaluations:,} evaluations; {ending}",
            count=len(run.swarm.curves),
            evaluations=run.swarm.evaluations,
            ending=ENDINGS[run.swarm.ending],
        )
        rows.append([_("Swarm"), words])
    if run.bp and (stage := run.recipe.settings.learner.bp_stage(run.recipe.settings)):
        rows.append([_("BP"), str(stage.summary(run.epochs, ENDINGS[run.bp.ending]))])
    rows.append([_("Weights"), run.model.weight_count])
    if not run.model.refinements:  # a forecast has no PLC block
        rows.append([_("PLC memory (KB)"), Figure(plc_kilobytes(run.model), 1)])
    rows += [[_("Time taken"), f"{figure(run.seconds, 2)} s"], [_("App version"), run.app_version]]
    return Grid([], rows)


def training_remarks(run: Run) -> list[str]:
    """Sentences on what the method chose or had to change, and on what its curves say."""
    return [str(remark) for remark in (*run.notes, *run.curve_remarks)]


def settings_grid(run: Run) -> Grid:
    settings = run.recipe.settings
    rows: list[list[Cell]] = [
        [str(item.label), str(item.shown(settings)), item.name]
        for item in declared().values()
        if item.applies(settings)
    ]
    return Grid([_("Setting"), _("Value"), _("Name in --set")], rows)
