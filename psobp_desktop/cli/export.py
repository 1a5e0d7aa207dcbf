"""psobp export"""

from argparse import Namespace

from psobp_desktop.cli.printing import notify
from psobp_desktop.export.programs import save_export
from psobp_desktop.files import check_destination
from psobp_desktop.language import _
from psobp_desktop.modelling.model_file import load_run


def run(arguments: Namespace) -> None:
    check_destination(arguments.out, [arguments.model])
    save_export(load_run(arguments.model), arguments.out)
    notify([_("Saved {name}.", name=arguments.out)])
