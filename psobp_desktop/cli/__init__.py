"""The `psobp` command: it parses, calls the same functions as the window, and prints."""

import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TextIO

from psobp_desktop.cli.arguments import chosen_language, parse
from psobp_desktop.cli.outputs import check_outputs
from psobp_desktop.core.error_log import log_error, log_path, summary
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _, set_language


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A redirected stream on Windows would take a code page that lacks most characters.
            stream.reconfigure(encoding="utf-8", errors="replace")
    argv = sys.argv[1:] if argv is None else argv
    set_language(chosen_language(argv))
    arguments = parse(argv)
    try:
        check_outputs(arguments)
        # Each command is a module, imported only when called, so that none pays for the others' libraries.
        code = import_module(f"psobp_desktop.cli.{arguments.command.replace('-', '_')}").run(arguments) or 0
        if sys.stdout:
            sys.stdout.flush()
        return code
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        _give_up(sys.stdout)
        return 141
    except UserError as error:
        _complain(_("Error: {message}", message=error.message))
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:  # files say so themselves
            _give_up(sys.stdout)
            _complain(_("Error: {message}", message=_("The output cannot be written: the disk is full.")))
            return 2
        log_error(error)
        words = _(
            "Unexpected error ({error}). The details are in {path}", error=summary(error), path=log_path()
        )
        _complain(words)
        return 1


def _complain(words: str) -> None:
    try:
        print(words, file=sys.stderr, flush=True)
    except OSError:  # the exit status must still tell
        _give_up(sys.stderr)


def _give_up(stream: TextIO) -> None:
    """Drop what a stream cannot write. Python would try again at its exit, and change the exit status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
