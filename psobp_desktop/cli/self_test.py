"""psobp self-test"""

from argparse import Namespace

from psobp_desktop.self_test import run_self_test


def run(_arguments: Namespace) -> int:
    return 0 if run_self_test() else 1
