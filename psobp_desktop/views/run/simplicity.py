"""The words on a run's equation, on a simpler model that does as well, and on its size in a PLC."""

from psobp_desktop.core.language import Text, _, joined_sentences, text
from psobp_desktop.core.numerals import figure, with_unit
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.evidence import Simpler
from psobp_desktop.evaluation.standing import standing
from psobp_desktop.features.encoding import Category
from psobp_desktop.learners.methods import METHODS
from psobp_desktop.model.equation import equation
from psobp_desktop.model.footprint import plc_kilobytes
from psobp_desktop.model.members import PolynomialMember


def simpler_name(simpler: Simpler) -> Text:
    if units := simpler.changes.get("hidden"):
        return text("Network of {units} units", units=units)
    return METHODS[simpler.changes["method"]].label


def simpler_options(simpler: Simpler) -> str:
    """The options with which `train` makes the simpler model."""
    pairs = simpler.changes.items()
    return " ".join(
        f"--method {value}" if name == "method" else f"--set {name}={value}" for name, value in pairs
    )


def size_remarks(run: EvaluatedModel, target: int) -> list[str]:
    """What the PLC budget cost, and which simpler model does as well."""
    unit, remarks = run.model.target_specs[target].unit, []
    if run.downsized:
        remarks.append(
            _(
                "To fit the PLC, it takes {size} KB. The full model takes {full_size} KB, "
                "and its RMSE is {full_error} against this one's {error}.",
                size=figure(plc_kilobytes(run.model), 2),
                full_size=figure(run.downsized.full_kb, 2),
                full_error=with_unit(run.downsized.full_rmse[target], unit),
                error=with_unit(standing(run, target).scores.rmse, unit),
            )
        )
    if simpler := run.simpler:
        remarks.append(
            _(
                "A simpler model does as well or better: {name}, "
                "with an RMSE of {error} against {own} {where}.",
                name=simpler_name(simpler),
                error=with_unit(simpler.rmse[target], unit),
                own=with_unit(simpler.run_rmse[target], unit),
                where=_("on the same folds") if run.data.folds else _("on validation rows"),
            )
        )
    return remarks


def equations(run: EvaluatedModel, target: int) -> dict[str, str]:
    """The run's equation and the simpler model's, where they have one, each under its heading."""
    found = {_("Equation"): "\n".join(equation(run.model, target))}
    if run.simpler and run.simpler.equations:
        found[_("Equation of the simpler model")] = run.simpler.equations[target]
    return {heading: lines for heading, lines in found.items() if lines}


def equation_note(run: EvaluatedModel) -> str:
    notes = [text("Values are in the table's own units.")]
    if any(isinstance(item, Category) for item in run.model.inputs):
        notes.append(text("[column = label] is 1 where that holds, and else 0."))
    if any(isinstance(member, PolynomialMember) for member in run.model.members):
        notes.append(text("Weak terms may be shrunk, so plain least squares gives other coefficients."))
    return str(joined_sentences(notes))
