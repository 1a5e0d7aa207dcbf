"""The first page of a model report, which stands alone."""

from psobp_desktop.core.language import _, listing
from psobp_desktop.core.names import labelled
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.classes.remarks import class_headline
from psobp_desktop.evaluation.classes.standing import class_standing
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.verdict import model_verdict, verdict
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.study.runs.comparisons import TEST_ROWS_SEEN
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.classes.charts import curve_charts
from psobp_desktop.views.document import Block, Grid, Heading, Paragraph
from psobp_desktop.views.report_parts import period_words, verdict_paragraph
from psobp_desktop.views.run.charts import by_row_chart
from psobp_desktop.views.run.tables import targets_grid

_MOST_NAMES = 6


def first_page(run: Run) -> list[Block]:
    """What the model is for, how good it is, and the conclusion; without the signatures."""
    return [
        _facts(run),
        *(_class_figures(run) if run.classes else _number_figures(run)),
        Heading(_("Conclusion")),
        verdict_paragraph(run),
        Paragraph(_advice(model_verdict(run).tone)),
        *([Paragraph(str(TEST_ROWS_SEEN))] if TEST_ROWS_SEEN in run.notes else []),
    ]


def _class_figures(run: Run) -> list[Block]:
    """A classifier's scores and curves. Those of many classes are wide, so the page has room for one."""
    roc, precision = curve_charts(run)
    words = Paragraph(str(class_headline(run, class_standing(run))))
    return [words, targets_grid(run), roc, *([] if roc.wide else [precision])]


def _number_figures(run: Run) -> list[Block]:
    worst = gravest_first(run)[0]
    reading = _(
        "RMSE is the typical error, on rows that the model did not learn from; those beside it are of "
        "simple rules, for comparison. The hit rate is the share of these rows within the tolerance."
    )
    return [targets_grid(run), Paragraph(reading), by_row_chart(run, worst, run.judged_on(worst))]


def gravest_first(run: EvaluatedModel) -> list[int]:
    """The targets in the order of their verdicts."""
    return sorted(range(len(run.model.target_specs)), key=lambda target: -verdict(run, target).tone.gravity)


def _facts(run: Run) -> Grid:
    specs = run.model.target_specs
    tolerances = [
        f"{spec.name}: {own.words(spec)}" for spec in specs if (own := run.tolerances.get(spec.name))
    ]
    facts = {
        _("Purpose"): _purpose(run),
        _("Data"): " · ".join(filter(None, [run.data.source, _("{rows:,} rows", rows=run.data.used_rows)])),
        _("Period of the data"): period_words(run.points.times) or _("The rows have no times."),
        _("Model"): f"{run.title} · {run.created:%Y-%m-%d %H:%M}",
        _("Tolerance"): str(listing(tolerances, most=3)) or _("None is set, so there is no hit rate."),
    }
    if run.classes:
        del facts[_("Tolerance")]
    return Grid([], [[name, words] for name, words in facts.items()])


def _purpose(run: Run) -> str:
    model = run.model
    names = {
        "targets": listing(map(labelled, model.target_specs), most=3),
        "inputs": listing(input_groups(model.derivation), most=_MOST_NAMES),
    }
    if ahead := run.recipe.steps.forecast:
        return _("To forecast {targets} from {inputs}. Steps ahead: up to {count}.", count=ahead, **names)
    if ahead := run.recipe.steps.horizon:
        return _("To forecast {targets} from {inputs}. Steps ahead: {count}.", count=ahead, **names)
    if model.correctors:
        return _("To estimate {targets} between lab results, from {inputs}.", **names)
    return _("To predict {targets} from {inputs}.", **names)


def _advice(tone: Tone) -> str:
    if tone is Tone.GOOD:
        return _("It may be used within the input ranges that it has seen. Check it against new results.")
    if tone is Tone.POOR:
        return _("Do not base decisions on the predictions of a poor target.")
    return _("Use it as a guide only, beside measurements, until that caution is dealt with.")
