"""The section of a model report on its method, its settings, and what the figures mean."""

from psobp_desktop.core.language import _, joined_sentences, text
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.classes.report import class_terms
from psobp_desktop.views.document import Cell, Grid, Heading, Paragraph, Section
from psobp_desktop.views.run.charts import training_charts
from psobp_desktop.views.run.tables import settings_grid, training_grid, training_remarks


def method_section(run: Run) -> Section:
    terms: list[list[Cell]] = [
        ["RMSE", _("Root mean square error, in the target's units. Large misses weigh most.")],
        ["MAE", _("Mean absolute error, in the target's units.")],
        ["R²", _("The share of the variation explained: 1 is perfect, 0 is no better than the average.")],
        ["R", _("The correlation of predicted with measured values.")],
        [_("Bias"), _("The mean of predicted minus measured.")],
        ["MAPE", _("The mean of each row's absolute error as a percentage of its measured value.")],
        ["RPE", _("The sum of absolute errors as a percentage of the sum of absolute measured values.")],
        [
            _("Verdict"),
            _(
                "Poor: no better than the mean of the training rows, beyond chance. Good: half of the "
                "variation is surely explained, or 90% of the rows are within a given tolerance. A model has "
                "its worst target's."
            ),
        ],
        [_("Last value"), _("The newest measured value that was known when a prediction was due.")],
        [_("Linear baseline"), _("A straight-line fit to the same data, judged on the same rows.")],
        [_("90% interval"), _interval_source(run)],
    ]
    return Section(
        _("Method"),
        [
            Paragraph(str(run.recipe.settings.learner.help)),
            Grid([], [*training_grid(run).rows, [_("Data fingerprint"), run.data.fingerprint]]),
            *map(Paragraph, training_remarks(run)),
            *training_charts(run),
            Heading(_("Settings")),
            settings_grid(run),
            Heading(_("What the figures mean")),
            Grid([], class_terms() if run.classes else terms),
        ],
    )


def _interval_source(run: Run) -> str:
    if run.data.folds:
        return _(
            "Set by the cross-validation's errors. Each fold was checked against the other folds' interval."
        )
    if run.points.out_of_fold is None:
        source = text("Set by the errors on validation rows.")
    else:
        source = text("Set by out-of-fold errors, and wider where the committee's members disagree.")
    if run.refitted:
        test = text("The refit set it anew, from all rows; its tested coverage is from the run before.")
    else:
        test = text("Test rows take part in no choice.")
    return str(joined_sentences([source, test]))
