"""psobp limits"""

from argparse import Namespace

from psobp_desktop.cli.inputs import typed_limits
from psobp_desktop.cli.printing import notify_saved
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import check_destination
from psobp_desktop.core.language import text
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.specifications.limit_words import limit_lines
from psobp_desktop.study.specifications.limits import with_typed_limits


def run(arguments: Namespace) -> None:
    if arguments.out:
        check_destination(arguments.out, [arguments.model])
    elif arguments.limit:
        raise UserError(text("Give --out, the model file that is to hold the new limits."))
    trained = with_typed_limits(load_run(arguments.model), typed_limits(arguments.limit))
    print(*limit_lines(trained.model) or [text("No limit")], sep="\n")
    if arguments.out:
        save_run(trained, arguments.out)
        notify_saved(arguments.out)
