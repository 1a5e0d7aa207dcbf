"""Options that several commands share."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from psobp_desktop.core.language import _
from psobp_desktop.learners.settings import declared
from psobp_desktop.reading.choices import READING_CHOICES

Parser = argparse.ArgumentParser

# Settings with an option of their own; --set reaches all of them.
SETTING_OPTIONS = (
    "method",
    "effort",
    "seed",
    "test_share",
    "plc_kb",
    "order",
    "hidden",
    "population",
    "iterations",
    "epochs",
)


def add_repeatable(parser: Parser, option: str, form: str, summary: str, kind: type = str) -> None:
    parser.add_argument(option, action="append", default=[], type=kind, metavar=form, help=summary)


class _WithSource(argparse.Action):
    """The action that collects --append and --join, each with the entries of the --with after it."""

    def __call__(
        self, parser: Parser, given: argparse.Namespace, value: Any, option: str | None = None
    ) -> None:
        if self.dest != "entries":
            given.entries = []
            setattr(given, self.dest, [*getattr(given, self.dest), (Path(value), given.entries)])
        elif given.entries is None:
            parser.error(_("--with must follow the --append or --join that it is for."))
        else:
            given.entries.append(value)


def add_table(parser: Parser, summary: str = "") -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help=summary or _("an Excel or CSV file, or a folder of them")
    )
    parser.add_argument("--sheet", metavar="NAME", help=_("the sheet to read"))
    add_repeatable(
        parser, "--read", "NAME=VALUE", _("how to read the file: {names}", names=", ".join(READING_CHOICES))
    )
    add_repeatable(parser, "--kind", "COL=KIND", _("read a column as number, time, category or text"))
    for option, words in (
        ("--append", _("add the rows of another file or folder")),
        ("--join", _("add the columns of another file or folder, matched by time or by a key")),
    ):
        parser.add_argument(option, action=_WithSource, default=[], metavar="FILE", help=words)
    parser.add_argument(
        "--with",
        action=_WithSource,
        dest="entries",
        metavar="NAME=VALUE",
        help=_("for the --append or --join before it: sheet, key, time, hold, kind, or a name of --read"),
    )
    parser.add_argument(
        "--all-sheets", action="store_true", help=_("append or join every other sheet that fits")
    )


def add_model(parser: Parser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help=_("a saved .psobp model"))


def add_out(parser: Parser, form: str) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar=form, help=_("the file to write"))


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help=_("print one JSON object"))


def add_columns(parser: Parser, option: str, summary: str) -> None:
    parser.add_argument(option, nargs="+", action="extend", default=[], metavar="COL", help=summary)


def add_recipe(parser: Parser) -> None:
    add_table(parser, _("an Excel or CSV file, or a study, whose choices the other options change"))
    parser.add_argument("--refresh", action="store_true", help=_("read a study's sources again"))
    parser.add_argument(
        "--save-study",
        type=Path,
        metavar="FILE.psobp-study",
        help=_("also save the data, the choices and the results as a study"),
    )
    parser.add_argument(
        "--save-table",
        type=Path,
        metavar="FILE.xlsx|.csv",
        help=_("also save the prepared table, with each row's part"),
    )
    _add_roles(parser)
    _add_steps(parser)
    for name in SETTING_OPTIONS:
        setting = declared()[name]
        parser.add_argument(
            "--" + name.replace("_", "-"), metavar="|".join(setting.choices) or "N", help=str(setting.help)
        )
    add_repeatable(parser, "--set", "NAME=VALUE", _("any setting: {names}", names=", ".join(declared())))


def _add_roles(parser: Parser) -> None:
    add_columns(parser, "--target", _("the columns to predict; needed unless FILE is a study"))
    add_columns(parser, "--inputs", _("the columns to predict from; by default, all that are usable"))
    add_columns(parser, "--ignore", _("columns that are not to be used, not even as the time or the group"))
    add_columns(parser, "--known", _("inputs that are known in advance, such as a plan or a holiday"))
    add_columns(
        parser,
        "--rises",
        _("inputs known to raise the target, which the model then obeys; COL=TARGET with several targets"),
    )
    add_columns(parser, "--falls", _("inputs known to lower the target, written in the same way"))
    parser.add_argument("--time", metavar="COL", help=_("the column that orders the rows"))
    parser.add_argument(
        "--group", metavar="COL", help=_("keep the rows of each batch on one side of the split")
    )
    parser.add_argument("--series", metavar="COL", help=_("the column that names each line or station"))


def _add_steps(parser: Parser) -> None:
    add_repeatable(parser, "--formula", "NAME=FORMULA", _('add a computed column, such as "r=fuel/air"'))
    add_repeatable(
        parser,
        "--keep",
        "RULE",
        _(
            'use only rows that meet a rule, such as "speed>0", "grade=A,B" or '
            '"speed steady within 2 for 30min"'
        ),
    )
    add_repeatable(parser, "--lag", "COL=1,2", _("use a column at just these lags, in rows"))
    parser.add_argument(
        "--forecast", metavar="N", help=_("forecast every step from 1 to N, finding the lags and seasons")
    )
    parser.add_argument("--horizon", metavar="N", help=_("forecast this many rows ahead"))
    parser.add_argument("--window", metavar="TIME", help=_("average the inputs over a time, such as 30min"))
    parser.add_argument("--delay", metavar="TIME", help=_("end that window this long before each row"))
    parser.add_argument(
        "--soft-sensor",
        action=argparse.BooleanOptionalAction,
        help=_("find each input's dead time and lag, and learn from lab results in service"),
    )
    parser.add_argument(
        "--lab-delay",
        metavar="ROWS|TIME",
        help=_("how long after its sample a lab result is known, such as 4 or 45min"),
    )
    add_repeatable(
        parser, "--dynamics", "COL=DEAD,LAG", _("set an input's dead time and lag, such as 10min,25min")
    )


def add_optional_report(parser: Parser) -> None:
    parser.add_argument("--out", type=Path, metavar="FILE.xlsx|.pdf|.docx", help=_("also write a report"))


def add_optional_model(parser: argparse._ActionsContainer, option: str, summary: str) -> None:
    parser.add_argument(option, type=Path, metavar="NEW.psobp", help=summary)


def add_letterhead(parser: Parser) -> None:
    summary = _("for the report; by default, as set in the window")
    for option in ("--title", "--plant", "--author"):
        parser.add_argument(option, metavar="TEXT", help=summary)
    parser.add_argument("--logo", type=Path, metavar="PICTURE", help=summary)


def add_sections(parser: Parser, names: Iterable[str]) -> None:
    parser.add_argument(
        "--sections",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help=_("further sections of the report: {names}", names=", ".join([*names, "all"])),
    )
