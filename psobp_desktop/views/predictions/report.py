"""What the report on a set of predictions says."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from psobp_desktop.core.language import _, listing
from psobp_desktop.core.names import find_column, labelled, name_key
from psobp_desktop.core.results import Result
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.evaluation.privacy import shareable_notices, used_columns
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.limit_words import STANDING_TONES, overall_tally
from psobp_desktop.views.document import (
    MOST_PRINTED_ROWS,
    Block,
    Document,
    Grid,
    Heading,
    Paragraph,
    Section,
    grid_of_columns,
    paragraphs,
)
from psobp_desktop.views.predictions.targets import SHORT_LIST, ClassTargetPart, TargetPart, column_cells
from psobp_desktop.views.report_parts import (
    accuracy_blocks,
    identity_grid,
    period_words,
    signature_blocks,
    verdict_paragraph,
)
from psobp_desktop.views.row_names import naming_columns
from psobp_desktop.views.run.tables import targets_grid

_FEW_ROWS = 6  # that fit above the signatures
_ATTENTION_LINES, _LEAST_ATTENTION_LINES = 64, 8  # printed of a longer one: for all targets, and for each
_CHARTED_TARGETS = 3
_MOST_INPUT_CELLS = 1000


def prediction_report(run: Run, prediction: Prediction, sections: Collection[str] = ()) -> Document:
    """The report on a set of predictions, with these further `sections` in print. A workbook has all rows."""
    specs, table = run.model.target_specs, prediction.table
    label = _id_column(run, table)
    kind = ClassTargetPart if run.classes else TargetPart
    targets = [kind(run, prediction, index, label) for index in range(len(specs))]
    tallies = [block for target in targets for block in target.tally()]
    charts = [target.charts() for target in sorted(targets, key=lambda target: target.gravest)]
    trends = [chart for own in charts for chart in own]
    opening = [_facts(run, prediction), *_overall(prediction), *tallies]
    notices = paragraphs(shareable_notices(table.notices, used_columns(run.recipe)))
    reading: list[Block] = [
        Paragraph(_how_sure(run)),
        *([Paragraph(_how_judged())] if prediction.conformity else []),
    ]
    in_full = [identity_grid(run), *(b for index in range(len(specs)) for b in accuracy_blocks(run, index))]
    verdict, model = verdict_paragraph(run), _("The model behind these predictions")
    sheet = [verdict, *opening, *notices, *trends, *reading, Heading(model), *in_full, *signature_blocks()]

    lines = max(_LEAST_ATTENTION_LINES, _ATTENTION_LINES // len(targets))
    whole = "rows" in sections or len(table) <= SHORT_LIST
    lists, few = [target.rows_section(None if whole else lines) for target in targets], list[Block]()
    if len(targets) == 1 and 0 < len(table) <= _FEW_ROWS:
        few, lists = [targets[0].grid(np.arange(len(table)))], [replace(lists[0], in_print=[])]
    page = [*opening, *trends[:1], *few, Heading(_("Model")), verdict, targets_grid(run), *signature_blocks()]
    printed = [chart for own in charts[: None if whole else _CHARTED_TARGETS] for chart in own][1:]
    return Document(
        _("Prediction report: {targets}", targets=listing((spec.name for spec in specs), most=3)),
        [
            Section(_("Summary"), sheet, page),
            Section(_("Trend"), [], printed, on_new_page=True),
            *lists,
            Section(_("Notes"), [], [*reading, *notices]),
            Section(model, [], in_full if "model" in sections else []),
            Section(_("Inputs"), [], _input_blocks(run, prediction) if whole else []),
        ],
        result=Result.PREDICTIONS,
    )


def _facts(run: Run, prediction: Prediction) -> Grid:
    table = prediction.table
    time_column = next((own for own in table.columns if own.kind is Kind.TIME and not own.gaps.all()), None)
    facts = {
        _("Data"): " · ".join(filter(None, [table.source, str(prediction.summary)])),
        _("Period of the data"): period_words(time_column.values if time_column else None),
        _("Model"): f"{run.title} · {run.created:%Y-%m-%d %H:%M}",
    }
    return Grid([], [[name, words] for name, words in facts.items() if words])


def _id_column(run: Run, table: Table) -> Column | None:
    """The column by which the user knows a row, such as a coil or heat number."""
    if (group := run.model.derivation.group) and (column := find_column(table, group.name)):
        return column
    known = {name_key(spec.name) for spec in (*run.model.known_specs, *run.model.target_specs)}
    others = [
        own
        for own in table.columns
        if own.kind is not Kind.TIME and name_key(own.name) not in known
        if not own.gaps.all()
    ]
    groups = {name_key(name) for name, role in run.recipe.roles.items() if role is Role.GROUP}
    roles = {own.name: Role.GROUP if name_key(own.name) in groups else Role.IGNORE for own in others}
    return next(iter([*naming_columns(table, roles), *(c for c in others if c.values.dtype == object)]), None)


def _overall(prediction: Prediction) -> list[Block]:
    if len(prediction.conformity) < 2 or not len(prediction.table):
        return []
    standing = prediction.standing[prediction.asked]
    return [Paragraph(str(overall_tally(standing)), STANDING_TONES[standing.min()])]


def _how_sure(run: Run) -> str:
    if run.classes:
        return _(
            "Of rows with a chance of 90%, about 9 in 10 should be of that class. "
            "For flagged rows that may not hold."
        )
    return _("The 90% interval is meant to hold 9 in 10 true values. For flagged rows it may not.")


def _how_judged() -> str:
    return _(
        "A row is outside limits (fail) if its whole interval is, and within limits (pass) if its whole "
        "interval is. All others are doubtful: probably outside if the prediction breaks a limit, and may be "
        "outside if only the interval does. A flagged row neither passes nor fails."
    )


def _input_blocks(run: Run, prediction: Prediction) -> list[Block]:
    """A list of the inputs, for a short report, since typed rows are in no file."""
    table, specs = prediction.table, [*run.model.input_specs, *run.model.derivation.sources]
    inputs = {column.name: column for spec in specs if (column := find_column(table, spec.name))}
    if not 0 < len(table) <= min(MOST_PRINTED_ROWS, _MOST_INPUT_CELLS // max(1, len(inputs))):
        return []
    rows = np.arange(len(table))
    columns = [(labelled(column.spec), column_cells(column, rows)) for column in inputs.values()]
    return [grid_of_columns([(_("Data row"), (rows + 1).tolist()), *columns])]
