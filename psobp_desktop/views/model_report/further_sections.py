"""The sections that a report has only if they are asked for, by the names that `--sections` takes."""

from collections.abc import Collection, Mapping

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text

ALL = "all"

MODEL_SECTIONS = {
    "charts": text("All charts, and errors by grade"),
    "effects": text("Effect of each input"),
    "statistics": text("Statistics"),
    "correlations": text("Correlations"),
    "network": text("Network"),
    "settings": text("Method and settings"),
    "comparison": text("Comparison of methods"),
    "weights": text("Weights and biases"),
    "rows": text("Every row"),
}
PREDICTION_SECTIONS = {"model": text("The model's accuracy in full"), "rows": MODEL_SECTIONS["rows"]}

FROM_THE_TABLE = frozenset({"statistics", "correlations"})  # which a model file does not hold
ALWAYS_IN_WORKBOOKS = frozenset(MODEL_SECTIONS) - FROM_THE_TABLE - {"network"}


def parse_sections(typed: Collection[str], choices: Mapping[str, Text]) -> frozenset[str]:
    """The sections named in words such as "weights,rows" or "all"."""
    names = {name for words in typed for name in words.lower().replace("，", ",").replace(",", " ").split()}
    if unknown := sorted(names - {ALL, *choices}):
        raise UserError(
            text(
                "This report has no section {name}. Choose among: {choices}.",
                name=unknown[0],
                choices=", ".join([*choices, ALL]),
            )
        )
    return frozenset(choices if ALL in names else names)
