"""psobp watch"""

import errno
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from psobp_desktop.cli.inputs import pairs
from psobp_desktop.cli.printing import notify, notify_saved
from psobp_desktop.core.errors import SystemRefusal, UserError
from psobp_desktop.core.files import NO_FILE, check_destination, stamp_of
from psobp_desktop.core.language import _, joined_sentences, text
from psobp_desktop.core.numerals import with_unit
from psobp_desktop.features.time_order.durations import parse_duration
from psobp_desktop.study.choices.sources import SourceChoices
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.monitoring.monitor import POLL_SECONDS, Monitor
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.monitoring.watching import Poll
from psobp_desktop.writers.predictions import check_predictions_name, save_predictions

_OUT_SHARE = 0.05  # of the time, at most, goes into writing --out again, which takes longer as the log grows


def run(arguments: Namespace) -> None:
    monitor = Monitor(load_run(arguments.model), _setup(arguments), arguments.model.name)
    check_destination(arguments.log, filter(None, [arguments.model, arguments.source, arguments.lab]))
    if arguments.out:
        check_destination(arguments.out, [arguments.model, *monitor.files])
        check_predictions_name(arguments.out)
    if arguments.once:
        _once(monitor, arguments)
    else:
        _keep_watching(monitor, arguments)


def _setup(arguments: Namespace) -> Setup:
    if (arguments.lab_sheet or arguments.lab_read) and not arguments.lab:
        option = "--lab-sheet" if arguments.lab_sheet else "--lab-read"
        raise UserError(text("{option} applies only with {other}.", option=option, other="--lab"))
    return Setup(
        source=str(arguments.source.absolute()),
        lab=str(arguments.lab.absolute()) if arguments.lab else "",
        log=str(arguments.log.absolute()),
        reading=SourceChoices(sheet=arguments.sheet, read=pairs(arguments.read)).options(),
        lab_reading=SourceChoices(sheet=arguments.lab_sheet, read=pairs(arguments.lab_read)).options(),
        id_column=arguments.id or "",
        stale_after=parse_duration(arguments.stale_after or ""),
    )


def _once(monitor: Monitor, arguments: Namespace) -> None:
    poll = monitor.poll()
    if poll.problems and not (poll.new or monitor.search(most=1)):
        raise UserError(joined_sentences(poll.problems.values()))
    _tell(monitor, poll, set())
    if arguments.out:
        _save(monitor, arguments)
        notify_saved(arguments.out)
    if poll.is_blind:
        raise UserError(joined_sentences(poll.problems.values()))


def _keep_watching(monitor: Monitor, arguments: Namespace) -> None:
    with _despite_full_disk():
        notify([_("Watching {name}. Press Ctrl+C to stop.", name=arguments.source)])
    told, unsaved, save_at = set[object](), bool(arguments.out), 0.0
    logged = NO_FILE
    try:
        while True:
            try:
                poll = monitor.poll()
                if poll.changed or poll.notes:
                    with _despite_full_disk():
                        _tell(monitor, poll, told)
                # A window on the same log may have taken the new rows first, or have added a lab result.
                before, logged = logged, stamp_of(monitor.log.path)
                unsaved |= bool(arguments.out) and (poll.changed or logged != before)
                if unsaved and (start := time.monotonic()) >= save_at and monitor.search(most=1):
                    _save(monitor, arguments)
                    unsaved, save_at = False, start + (time.monotonic() - start) / _OUT_SHARE
            except SystemRefusal as error:  # the log's share is away, or --out is open in Excel
                with _despite_full_disk():
                    notify([] if error.message in told else [error.message])
                told.add(error.message)
            time.sleep(POLL_SECONDS)
    except KeyboardInterrupt:
        if unsaved:
            with suppress(UserError):
                _save(monitor, arguments)
        raise


@contextmanager
def _despite_full_disk() -> Iterator[None]:
    """Around printing: watching goes on if the output is sent to a disk that has filled up."""
    try:
        yield
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


def _save(monitor: Monitor, arguments: Namespace) -> None:
    save_predictions(monitor.run, monitor.logged(), arguments.out)


def _tell(monitor: Monitor, poll: Poll, told: set[object]) -> None:
    """Print the present values, and those notes and alarms that are not yet `told`."""
    present = monitor.present()
    news = {note: note for note in poll.notes} | {
        alarm.id: text("Alarm: {words}", words=alarm.words) for alarm in present.alarms if not alarm.cleared
    }
    if poll.changed or not told:
        counts = {"new": poll.new, "corrected": poll.corrected, "results": poll.results}
        notify([_("New rows: {new}. Corrected: {corrected}. Lab results: {results}.", **counts)])
    for target, now in enumerate(present.targets):
        answer, words = now.answer, present.judgement(target)[1]
        number = (
            with_unit(answer.predicted, now.spec.unit) if answer and answer.predicted is not None else None
        )
        if (poll.new or poll.corrected) and present.entry and answer and (value := answer.label or number):
            print(f"{present.entry.time:%Y-%m-%d %H:%M:%S}  {now.spec.name} = {value}  {words}", flush=True)
    notify(words for key, words in news.items() if key not in told)
    told.clear()
    told.update(news)
