"""The options that name a file to write, and what they may replace."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import check_destination
from psobp_desktop.core.language import _, text
from psobp_desktop.core.results import Result
from psobp_desktop.writers.replacing import check_replaceable, may_replace


def declare_outputs(parser: ArgumentParser, **results: Result | Callable[[Path], Result]) -> None:
    """Say which kind of result each of a command's options writes."""
    parser.set_defaults(outputs=results)
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help=_("also replace a file that is no earlier result of its kind"),
    )


def check_outputs(arguments: Namespace) -> None:
    """Refuse, before any work is done, to write over something of the user's own."""
    outputs = getattr(arguments, "outputs", {})
    given = (value for name, value in vars(arguments).items() if name not in outputs)
    values = (item for value in given for item in (value if isinstance(value, list) else [value]))
    read = [value for value in values if isinstance(value, Path)]
    for name, kind in outputs.items():
        if not (path := getattr(arguments, name)):
            continue
        if Result.STUDY in outputs.values():
            _check_study_name(path, kind is Result.STUDY)
        result = kind if isinstance(kind, Result) else kind(path)
        if not arguments.overwrite and not may_replace(path, result):
            check_destination(path, read)  # --overwrite would not help with this
            check_replaceable(path, result, "--overwrite")


def _check_study_name(path: Path, is_study: bool) -> None:
    from psobp_desktop.study.files.study_file import STUDY_SUFFIX  # late, so that --help stays quick

    if is_study and path.suffix.lower() != STUDY_SUFFIX:
        raise UserError(text("The name of a study must end in {suffix}.", suffix=STUDY_SUFFIX))
    if not is_study and path.suffix.lower() == STUDY_SUFFIX:
        raise UserError(text("--out does not write a study. Use --save-study for that."))
