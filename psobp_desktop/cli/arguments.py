"""The commands and their options."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from psobp_desktop import __version__
from psobp_desktop.cli.argparse_texts import translate_argparse
from psobp_desktop.dataset.reading_choices import READING_CHOICES
from psobp_desktop.language import Language, _
from psobp_desktop.modelling.comparison.plan import COUNTS, SCHEMES
from psobp_desktop.modelling.settings import declared
from psobp_desktop.preferences import system_language

Parser = argparse.ArgumentParser

# Settings with an option of their own; --set reaches all of them.
SETTING_OPTIONS = (
    "method",
    "effort",
    "seed",
    "test_share",
    "order",
    "hidden",
    "population",
    "iterations",
    "epochs",
)


def _language_parser() -> Parser:
    parser = Parser(prog="psobp", add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", choices=["en", "zh"], help=_("the language of messages and reports"))
    return parser


def chosen_language(argv: Sequence[str]) -> Language:
    return _language_parser().parse_known_args(argv)[0].lang or system_language()


def parse(argv: Sequence[str]) -> argparse.Namespace:
    translate_argparse()
    parser = Parser(
        prog="psobp",
        description=_("With no command, psobp [FILE] opens the window, with a data file or a model."),
        parents=[_language_parser()],
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (summary, declare) in _commands().items():
        declare(commands.add_parser(name, help=summary, description=summary, parents=[_language_parser()]))
    words = _language_parser().parse_known_args(argv)[1]
    if len(words) <= 1 and all(word not in commands.choices and _names_a_file(word) for word in words):
        window = Parser(prog="psobp", parents=[_language_parser()])
        window.add_argument("file", nargs="?", type=Path)
        window.set_defaults(command="window")
        return window.parse_args(argv)
    return parser.parse_args(argv)


def _names_a_file(word: str) -> bool:
    return not word.startswith("-") and bool(Path(word).suffix or Path(word).exists())


def _commands() -> dict[str, tuple[str, Callable[[Parser], None]]]:
    return {
        "inspect": (_("show how a file is read"), _inspect),
        "train": (_("train a model and save it"), _train),
        "predict": (_("predict every row of a file"), _predict),
        "compare": (_("compare methods on the same splits"), _compare),
        "report": (_("write the report of a model"), _report),
        "explain": (_("rank a model's inputs on the rows of a file"), _explain),
        "optimise": (_("find the settings that reach a goal"), _optimise),
        "check": (_("check a model on newer rows with measured values"), _check),
        "export": (_("write a model as a calculator or a program"), _export),
        "self-test": (_("check that the app works on this PC"), lambda _parser: None),
    }


def _table(parser: Parser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=_("an Excel or CSV file"))
    parser.add_argument("--sheet", metavar="NAME", help=_("the sheet to read"))
    parser.add_argument(
        "--read",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=_("how to read the file: {names}", names=", ".join(READING_CHOICES)),
    )
    parser.add_argument(
        "--kind",
        action="append",
        default=[],
        metavar="COL=KIND",
        help=_("read a column as number, time, category or text"),
    )
    parser.add_argument(
        "--append",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help=_("add the rows of another file"),
    )
    parser.add_argument("--join", type=Path, metavar="FILE", help=_("add lab results, matched by time"))


def _model(parser: Parser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help=_("a saved .psobp model"))


def _out(parser: Parser, form: str) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar=form, help=_("the file to write"))


def _json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help=_("print one JSON object"))


def _columns(parser: Parser, option: str, summary: str, required: bool = False) -> None:
    parser.add_argument(
        option, nargs="+", action="extend", default=[], required=required, metavar="COL", help=summary
    )


def _recipe(parser: Parser) -> None:
    _table(parser)
    _columns(parser, "--target", _("the columns to predict"), required=True)
    _columns(parser, "--inputs", _("the columns to predict from; by default, all that are usable"))
    parser.add_argument("--time", metavar="COL", help=_("the column that orders the rows"))
    parser.add_argument(
        "--group", metavar="COL", help=_("keep the rows of each batch on one side of the split")
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="RULE",
        help=_('use only rows that meet a rule, such as "speed>0"'),
    )
    parser.add_argument(
        "--lag",
        action="append",
        default=[],
        metavar="COL=1,2",
        help=_("use a column at just these lags, in rows"),
    )
    parser.add_argument("--horizon", default="0", metavar="N", help=_("forecast this many rows ahead"))
    parser.add_argument(
        "--window", default="0", metavar="TIME", help=_("average the inputs over a time, such as 30min")
    )
    parser.add_argument(
        "--delay", default="0", metavar="TIME", help=_("end that window this long before each row")
    )
    for name in SETTING_OPTIONS:
        setting = declared()[name]
        parser.add_argument(
            "--" + name.replace("_", "-"), metavar="|".join(setting.choices) or "N", help=str(setting.help)
        )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=_("any setting: {names}", names=", ".join(declared())),
    )


def _inspect(parser: Parser) -> None:
    _table(parser)
    _json(parser)


def _train(parser: Parser) -> None:
    _recipe(parser)
    parser.add_argument(
        "--refit", action="store_true", help=_("after the test, train the saved model on all rows")
    )
    _out(parser, "MODEL.psobp")
    _json(parser)


def _compare(parser: Parser) -> None:
    _recipe(parser)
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
    _json(parser)


def _predict(parser: Parser) -> None:
    _model(parser)
    _table(parser)
    _out(parser, "FILE.xlsx|.csv|.pdf|.docx")
    parser.add_argument(
        "--limit",
        action="append",
        default=[],
        metavar="COL=LOW:HIGH",
        help=_("specification limits of a target; either end may be left out"),
    )
    _letterhead(parser)


def _explain(parser: Parser) -> None:
    _model(parser)
    _table(parser)
    _json(parser)


def _optimise(parser: Parser) -> None:
    _model(parser)
    for option, name, form, summary in (
        ("--goal", "goal", "COL=VALUE|LOW:HIGH|min|max", _("what a target should be")),
        ("--fix", "fix", "COL=VALUE", _("hold an input at a value")),
        ("--bound", "bound", "COL=LOW:HIGH", _("the operating limits of an adjustable input")),
        ("--from", "present", "COL=VALUE", _("an input's present value; by default, a typical one")),
        ("--table", "table", "COL=FIRST:LAST:STEP", _("fill a table over one or two inputs or targets")),
    ):
        parser.add_argument(
            option, dest=name, nargs="+", action="extend", default=[], metavar=form, help=summary
        )
    _columns(parser, "--adjust", _("the inputs that can be adjusted"))
    _report_too(parser)
    _model_too(parser, "--save", _("save a copy that remembers the adjustable inputs and their limits"))
    _json(parser)


def _check(parser: Parser) -> None:
    _model(parser)
    _table(parser)
    _report_too(parser)
    remedies = parser.add_mutually_exclusive_group()
    _model_too(remedies, "--correct", _("save a copy of the model with its bias corrected"))
    _model_too(remedies, "--retrain", _("train a new model on this data, compare it, and save it"))
    _json(parser)


def _report_too(parser: Parser) -> None:
    parser.add_argument("--out", type=Path, metavar="FILE.xlsx|.pdf|.docx", help=_("also write a report"))


def _model_too(parser: argparse._ActionsContainer, option: str, summary: str) -> None:
    parser.add_argument(option, type=Path, metavar="NEW.psobp", help=summary)


def _export(parser: Parser) -> None:
    _model(parser)
    _out(parser, "FILE.xlsx|.st|.c|.py|.m|.onnx")


def _report(parser: Parser) -> None:
    _model(parser)
    _out(parser, "FILE.xlsx|.pdf|.docx")
    _letterhead(parser)


def _letterhead(parser: Parser) -> None:
    for option in ("--title", "--plant", "--author"):
        parser.add_argument(
            option, metavar="TEXT", help=_("for the report; by default, as set in the window")
        )
