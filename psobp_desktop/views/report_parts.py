"""The blocks that several reports, or several sections of one, share."""

import numpy as np

from psobp_desktop.core.language import _, joined_sentences
from psobp_desktop.core.names import labelled
from psobp_desktop.core.verdict import Verdict
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.verdict import model_verdict, verdict, verdict_line
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.classes.report import class_accuracy_blocks
from psobp_desktop.views.document import Block, Cell, Grid, Heading, Paragraph, paragraphs
from psobp_desktop.views.model_report.further_sections import MODEL_SECTIONS
from psobp_desktop.views.row_names import value_text
from psobp_desktop.views.run.tables import metrics_grid, metrics_notes


def period_words(times: np.ndarray | None) -> str:
    """The first and the last of these times, or nothing if there are none."""
    if times is None or not len(known := times[~np.isnat(times)]):
        return ""
    return _("{low} to {high}", low=value_text(known.min()), high=value_text(known.max()))


def verdict_paragraph(run: EvaluatedModel) -> Paragraph:
    """The model's verdict in brief, for any report that rests on the model."""
    return Paragraph(str(verdict_line(run)), model_verdict(run).tone)


def signature_blocks() -> list[Block]:
    rows: list[list[Cell]] = [
        [role, "", "", ""] for role in (_("Prepared by"), _("Checked by"), _("Approved by"))
    ]
    return [
        Heading(_("Signatures")),
        Grid(["", _("Full name"), _("Signature"), _("Date")], rows, to_sign=True),
    ]


def verdict_blocks(verdict: Verdict) -> list[Block]:
    details = [Paragraph(str(joined_sentences(verdict.details)))] if verdict.details else []
    return [Paragraph(str(verdict.headline), verdict.tone), *details]


def identity_grid(run: EvaluatedModel) -> Grid:
    rows: list[list[Cell]] = [[_("Model"), str(run.title)], [_("Trained"), run.created]]
    if run.data.source:
        rows.append([_("Trained on"), run.data.source])
    rows += [[_("Data fingerprint"), run.data.fingerprint], [_("Seed"), run.recipe.settings.seed]]
    return Grid([], rows)


def accuracy_blocks(run: Run, target: int) -> list[Block]:
    judged = verdict(run, target)
    return [
        Heading(labelled(run.model.target_specs[target])),
        Paragraph(str(judged.headline), judged.tone),
        *paragraphs(judged.details),
        *map(Paragraph, metrics_notes(run, target)),
        *(class_accuracy_blocks(run) if run.classes else [metrics_grid(run, target)]),
    ]


def more_in(section: str) -> Paragraph:
    words = _("To print all of this, add the section “{section}”.", section=MODEL_SECTIONS[section])
    return Paragraph(words)


def refit_note(run: Run) -> list[Block]:
    words = _(
        "This model was refitted on all rows, the test rows too. The split, the metrics and the measured and "
        "predicted values are from the run before; input ranges, training curves and weights are the refit's."
    )
    return [Paragraph(words)] if run.refitted else []


def sample_note(run: Run) -> list[Block]:
    shown, used = len(run.points.rows), run.data.used_rows
    if shown == used or run.classes:
        return []
    words = _(
        "Charts and listed rows come from {shown} of the {used} rows: an even sample, and the worst errors. "
        "The metrics give their own row counts.",
        shown=shown,
        used=used,
    )
    return [Paragraph(words)]
