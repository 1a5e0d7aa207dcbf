"""The methods that a user can choose, and the labels of all their settings."""

from threading import Event

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.engine.threads import limit_blas
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import SMALL_TABLE
from psobp_desktop.learners.auto.learner import AUTO, AUTO_LABELS
from psobp_desktop.learners.classic.labels import CLASSIC_LABELS
from psobp_desktop.learners.classic.learner import CLASSIC_METHODS
from psobp_desktop.learners.labels import Group, Label
from psobp_desktop.learners.learner import Fitting, Learner
from psobp_desktop.learners.linear import LINEAR
from psobp_desktop.learners.quadratic import QUADRATIC
from psobp_desktop.learners.settings import Settings

METHODS: dict[str, Learner] = {"auto": AUTO, **CLASSIC_METHODS, "quadratic": QUADRATIC, "linear": LINEAR}

_ROWS = Group(text("Held-out rows"), {})

LABELS = {
    "method": Label(
        text("Method"),
        text("How the model is made."),
        choices={name: method.label for name, method in METHODS.items()},
    ),
    "test_share": Label(
        text("Test share"),
        text(
            "The share of rows kept back to judge the model. With auto it is 0.2, "
            "but up to {rows} unordered rows are cross-validated instead.",
            rows=SMALL_TABLE,
        ),
    ),
    "seed": Label(text("Seed"), text("The same data, settings and seed give the same model.")),
    "plc_kb": Label(
        text("PLC memory (KB)"),
        text(
            "If the model takes more than this in a PLC, the best smaller one is made instead. 0 is no limit."
        ),
    ),
    "order": Label(
        text("Test rows"),
        text("Automatic: the newest with times or lags, blocks for a log, else random."),
        _ROWS,
        choices={
            "auto": text("Automatic"),
            "time": text("Newest"),
            "blocks": text("Blocks"),
            "none": text("Random"),
        },
    ),
    "find_batches": Label(
        text("Find batches"),
        text("Hold out together the rows that share a block of inputs, such as one alloy's composition."),
        _ROWS,
    ),
    "validation_share": Label(
        text("Validation share"),
        text("The share of the other rows that stops the training and sets the interval."),
        _ROWS,
        when={"method": [name for name, method in METHODS.items() if method.needs_validation_rows]},
    ),
    **AUTO_LABELS,
    **CLASSIC_LABELS,
}


def fit(selection: Selection, settings: Settings, stop: Event, every_row: bool = False) -> Fitting:
    """Fit by the method that the settings name, with BLAS set up so that the cores change nothing.

    With `every_row`, the model learns from the validation rows too.
    """
    limit_blas()
    learner = settings.learner
    if selection.directions and not learner.obeys_directions:
        raise UserError(
            text(
                "The method {method} cannot obey known directions. Choose another, or take the marks away.",
                method=learner.label,
            )
        )
    if selection.classes and not learner.fits_classes:
        raise UserError(
            text("{method} does not predict classes. Choose another method.", method=learner.label)
        )
    return (learner.fit_every_row if every_row else learner.fit)(selection, settings, stop)
