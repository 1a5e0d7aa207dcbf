"""The commands, and the options of each."""

from collections.abc import Callable
from pathlib import Path

from psobp_desktop.cli.options import (
    Parser,
    add_columns,
    add_json,
    add_letterhead,
    add_model,
    add_optional_model,
    add_optional_report,
    add_out,
    add_recipe,
    add_repeatable,
    add_sections,
    add_table,
)
from psobp_desktop.cli.outputs import declare_outputs
from psobp_desktop.codegen import EXPORT_FORMATS, exported_result
from psobp_desktop.core.language import _
from psobp_desktop.core.results import Result
from psobp_desktop.evaluation.comparison.plan import COUNTS, SCHEMES
from psobp_desktop.views.model_report.further_sections import MODEL_SECTIONS, PREDICTION_SECTIONS


def declared_commands() -> dict[str, tuple[str, Callable[[Parser], None]]]:
    return {
        "inspect": (_("show how a file is read"), _inspect),
        "train": (_("train a model and save it"), _train),
        "predict": (_("predict every row of a file"), _predict),
        "limits": (_("show or change the specification limits of a model"), _limits),
        "compare": (_("compare methods on the same splits"), _compare),
        "report": (_("write the report of a model"), _report),
        "explain": (_("rank a model's inputs on the rows of a file"), _explain),
        "optimise": (_("find the settings that reach a goal"), _optimise),
        "check": (_("check a model on newer rows with measured values"), _check),
        "watch": (_("predict and log the rows of a file or folder as they come"), _watch),
        "export": (_("write a model as a calculator or a program"), _export),
        "self-test": (_("check that the app works on this PC"), lambda _parser: None),
    }


def _inspect(parser: Parser) -> None:
    add_table(parser)
    add_json(parser)


def _train(parser: Parser) -> None:
    add_recipe(parser)
    parser.add_argument(
        "--refit", action="store_true", help=_("after the test, train the saved model on all rows")
    )
    add_repeatable(
        parser,
        "--tolerance",
        "COL=ERROR",
        _("the error that a target may have, such as 0.5, or 2% of the value").replace("%", "%%"),
    )
    _add_limit(parser)
    _add_decision(parser)
    parser.add_argument("--title", metavar="TEXT", help=_("the title of the model's reports"))
    add_out(parser, "MODEL.psobp")
    add_json(parser)
    declare_outputs(parser, out=Result.MODEL, save_study=Result.STUDY, save_table=Result.TABLE)


def _predict(parser: Parser) -> None:
    add_model(parser)
    add_table(parser)
    add_out(parser, "FILE.xlsx|.csv|.pdf|.docx")
    _add_limit(parser)
    _add_decision(parser)
    add_letterhead(parser)
    add_sections(parser, PREDICTION_SECTIONS)
    declare_outputs(parser, out=Result.PREDICTIONS)


def _limits(parser: Parser) -> None:
    add_model(parser)
    _add_limit(parser)
    parser.add_argument("--out", type=Path, metavar="MODEL.psobp", help=_("save a copy with the new limits"))
    declare_outputs(parser, out=Result.MODEL)


def _add_limit(parser: Parser) -> None:
    words = _("specification limits of a target; either end may be left out; for one grade, add @COL=GRADE")
    add_repeatable(parser, "--limit", "COL=LOW:HIGH", words)


def _add_decision(parser: Parser) -> None:
    parser.add_argument(
        "--threshold", metavar="P", help=_("of two classes, predict the rarer above this probability")
    )
    words = _("set that threshold to catch this share of the rarer class on the validation rows, such as 0.9")
    parser.add_argument("--catch", metavar="SHARE", help=words)
    words = _("how many other errors it costs to miss a class, by default the rarest")
    add_repeatable(parser, "--miss-cost", "[LABEL=]COST", words)


def _compare(parser: Parser) -> None:
    add_recipe(parser)
    parser.add_argument(
        "--methods",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help=_("the methods to compare; bp and linear always take part"),
    )
    parser.add_argument("--scheme", choices=list(SCHEMES), help=_("how the rows are split"))
    for name, count in COUNTS.items():
        parser.add_argument("--" + name.replace("_", "-"), type=int, metavar="N", help=str(count.label))
    parser.add_argument(
        "--all-rows", action="store_true", help=_("also use the rows that train keeps back as test rows")
    )
    parser.add_argument("--out", type=Path, metavar="FILE.xlsx|.pdf|.docx", help=_("the file to write"))
    add_json(parser)
    declare_outputs(parser, out=Result.COMPARISON, save_study=Result.STUDY, save_table=Result.TABLE)


def _report(parser: Parser) -> None:
    add_model(parser)
    add_out(parser, "FILE.xlsx|.pdf|.docx")
    add_letterhead(parser)
    add_sections(parser, MODEL_SECTIONS)
    words = _("the model's study, whose table gives the statistics and correlations")
    parser.add_argument("--study", type=Path, metavar="FILE.psobp-study", help=words)
    declare_outputs(parser, out=Result.MODEL_REPORT)


def _explain(parser: Parser) -> None:
    add_model(parser)
    add_table(parser)
    add_json(parser)


def _optimise(parser: Parser) -> None:
    add_model(parser)
    for option, name, form, summary in (
        ("--goal", "goal", "COL=VALUE|LOW:HIGH|min|max", _("what a target should be")),
        ("--fix", "fix", "COL=VALUE", _("hold an input at a value")),
        ("--bound", "bound", "COL=LOW:HIGH", _("the operating limits of an adjustable input")),
        ("--from", "present", "COL=VALUE", _("an input's present value; by default, a typical one")),
        ("--step", "step", "COL=STEP", _("the step in which an input moves; 0 for any value")),
        ("--table", "table", "COL=FIRST:LAST:STEP", _("fill a table over one or two inputs or targets")),
    ):
        parser.add_argument(
            option, dest=name, nargs="+", action="extend", default=[], metavar=form, help=summary
        )
    add_columns(parser, "--adjust", _("the inputs that can be adjusted"))
    parser.add_argument(
        "--cost", default="", metavar="FORMULA", help=_("what to keep low, such as 5*gas+air")
    )
    add_repeatable(parser, "--constraint", "FORMULA", _("what must hold, such as air<=2*gas+0.3"))
    parser.add_argument("--front", action="store_true", help=_("list the trade-offs between the goals"))
    parser.add_argument(
        "--pick", type=int, metavar="N", help=_("give the settings of this point of the front")
    )
    parser.add_argument("--map", nargs=2, metavar="COL", help=_("map where all limits hold, over two inputs"))
    parser.add_argument(
        "--suggest", type=int, metavar="N", help=_("propose runs to try; --out writes their entry workbook")
    )
    add_optional_report(parser)
    add_optional_model(
        parser, "--save", _("save a copy that remembers the adjustable inputs and their limits")
    )
    add_json(parser)
    declare_outputs(parser, out=Result.SET_POINTS, save=Result.MODEL)


def _check(parser: Parser) -> None:
    parser.add_argument(
        "model",
        type=Path,
        metavar="MODEL",
        help=_("a saved .psobp model, or a study, whose newest model is checked"),
    )
    add_table(parser)
    add_optional_report(parser)
    remedies = parser.add_mutually_exclusive_group()
    add_optional_model(remedies, "--correct", _("save a copy of the model with its bias corrected"))
    add_optional_model(remedies, "--retrain", _("train a new model on this data, compare it, and save it"))
    parser.add_argument("--only-new", action="store_true", help=_("retrain without the study's earlier rows"))
    add_json(parser)
    declare_outputs(parser, out=Result.HEALTH_CHECK, correct=Result.MODEL, retrain=Result.MODEL)


def _watch(parser: Parser) -> None:
    add_model(parser)
    parser.add_argument("source", type=Path, metavar="SOURCE", help=_("a file, or a folder of exports"))
    parser.add_argument(
        "--log", type=Path, required=True, metavar="FILE.sqlite", help=_("the log to begin or carry on")
    )
    parser.add_argument("--lab", type=Path, metavar="FILE", help=_("the lab's results, by time or by ID"))
    parser.add_argument("--once", action="store_true", help=_("log what is new, and end"))
    parser.add_argument("--out", type=Path, metavar="FILE.xlsx|.csv", help=_("also write the logged rows"))
    parser.add_argument("--id", metavar="COL", help=_("the column that names each row, such as its batch"))
    parser.add_argument("--stale-after", metavar="TIME", help=_("the age at which data is stale, such as 2h"))
    parser.add_argument("--sheet", metavar="NAME", help=_("the sheet to read"))
    add_repeatable(parser, "--read", "NAME=VALUE", _("how to read the source, as for predict"))
    parser.add_argument("--lab-sheet", metavar="NAME", help=_("the sheet of the lab's results"))
    add_repeatable(parser, "--lab-read", "NAME=VALUE", _("how to read the lab's file"))
    declare_outputs(parser, out=Result.PREDICTIONS)


def _export(parser: Parser) -> None:
    add_model(parser)
    add_out(parser, "FILE" + "|".join(EXPORT_FORMATS))
    add_repeatable(parser, "--name", "COL=IDENT", _("what a program calls a column, after in_ or out_"))
    declare_outputs(parser, out=exported_result)
