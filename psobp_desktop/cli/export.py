"""psobp export"""

from argparse import Namespace

from psobp_desktop.cli.inputs import pairs
from psobp_desktop.cli.printing import notify, notify_saved
from psobp_desktop.codegen import export_notes, save_export
from psobp_desktop.core.files import check_destination
from psobp_desktop.evaluation.verdict import verdict_line
from psobp_desktop.study.files.model_file import load_run


def run(arguments: Namespace) -> None:
    check_destination(arguments.out, [arguments.model])
    trained = load_run(arguments.model)
    save_export(trained, arguments.out, pairs(arguments.name))
    notes = export_notes(trained, arguments.out.suffix)
    notify([verdict_line(trained), *notes])
    notify_saved(arguments.out)
