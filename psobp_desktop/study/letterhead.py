"""What stands at the top of a model's reports: its own title, under the plant's name and logo."""

from msgspec.structs import replace

from psobp_desktop.study.files.preferences import Letterhead, Preferences
from psobp_desktop.study.runs.run import Run


def letterhead_of(run: Run | None, preferences: Preferences) -> Letterhead:
    stored = preferences.letterhead
    return replace(stored, title=run.report_title) if run and run.report_title else stored
