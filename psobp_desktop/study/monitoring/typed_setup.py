"""A monitor's set-up as the engineer types it."""

from hashlib import blake2b
from pathlib import Path

from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.features.time_order.durations import parse_duration
from psobp_desktop.study.monitoring.setup import LOG_SUFFIX, Setup


def typed_setup(before: Setup, source: str, lab: str, log: str, stale_after: str) -> Setup:
    """The set-up with these paths. Without a log, the source gets one of its own on this PC."""
    source, lab, log = (typed.strip().strip('"') for typed in (source, lab, log))  # as Explorer copies paths
    if not source:
        raise UserError(text("Choose the file or folder with the readings."))
    source, lab = (typed and str(Path(typed).absolute()) for typed in (source, lab))
    if not log:
        mark = blake2b(source.encode(errors="replace"), digest_size=3).hexdigest()
        log = f"{Path(source).stem} {mark}{LOG_SUFFIX}"
    elif not log.lower().endswith(LOG_SUFFIX):
        raise UserError(text("The log's name must end in {suffix}.", suffix=LOG_SUFFIX))
    return structs.replace(before, source=source, lab=lab, log=log, stale_after=parse_duration(stale_after))


def with_sheets(setup: Setup, sheet: str, lab_sheet: str) -> Setup:
    """The set-up with these sheets. Without a file of its own, the lab's sheet is in the source."""
    return structs.replace(
        setup,
        lab=setup.lab or (setup.source if lab_sheet.strip() else ""),
        reading=structs.replace(setup.reading, sheet=sheet.strip() or None),
        lab_reading=structs.replace(setup.lab_reading, sheet=lab_sheet.strip() or None),
    )
