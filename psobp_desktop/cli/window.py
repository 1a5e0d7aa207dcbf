"""psobp [FILE]"""

from argparse import Namespace

from psobp_desktop.ui.application import launch


def run(arguments: Namespace) -> int:
    return launch(arguments.file, arguments.lang)
