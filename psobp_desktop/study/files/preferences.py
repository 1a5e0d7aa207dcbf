"""What the app remembers between starts."""

from contextlib import suppress
from datetime import time
from pathlib import Path
from typing import Annotated, Any

import msgspec
import platformdirs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import SavedElsewhere, saving, stamp_of
from psobp_desktop.core.language import Language
from psobp_desktop.core.profile import app_folder
from psobp_desktop.core.ranges import Range

MOST_RECENT_FILES = 6

_MOST_MERGES = 20  # each is repeated only if another window has saved at that very moment


class Letterhead(msgspec.Struct, frozen=True, kw_only=True):
    """What stands at the top of every report."""

    title: str = ""  # the model's; only 0.1.0 stored one here
    plant: str = ""
    author: str = ""
    logo: Annotated[bytes, msgspec.Meta(max_length=2**20)] = b""  # a PNG file


class Preferences(msgspec.Struct, kw_only=True, dict=True):
    """One window's view of the preferences file, which other windows change too."""

    language: Language | None = None
    geometry: bytes = b""
    folder: str = ""
    recent_files: list[str] = []
    recent_studies: list[str] = []
    letterhead: Letterhead = Letterhead()
    limits: dict[str, Range] = {}  # by a target's name with its unit
    formats: dict[str, str] = {}  # the suffix last chosen, by the choice that was offered
    sections: dict[str, list[str]] = {}  # the further ones that are ticked, by the kind of report
    shift_start: time = time(8)  # of any one shift
    shift_hours: Annotated[int, msgspec.Meta(ge=1, le=24)] = 8

    def __post_init__(self) -> None:
        self._unchanged: dict[str, Any] | None = None  # the values as they were loaded or last saved

    @classmethod
    def load(cls) -> "Preferences":
        """The stored preferences. A value that cannot be used gives way to its default, alone."""
        usable: dict[str, Any] = {}
        for name, value in _stored().items():
            if isinstance(value, dict):
                value = {key: entry for key, entry in value.items() if _fits({name: {key: entry}})}
            if _fits({name: value}):
                usable[name] = value
        preferences = msgspec.convert(usable, cls)
        preferences._unchanged = msgspec.to_builtins(preferences)
        return preferences

    def save(self) -> None:
        """Merge what was changed here into the file as it is now."""
        now = msgspec.to_builtins(self)
        before = self._unchanged or msgspec.to_builtins(Preferences())
        # A read-only profile must not stand in the way of the work itself.
        with suppress(UserError):
            for _attempt in range(_MOST_MERGES):
                with suppress(SavedElsewhere):
                    with saving(_path(), stamp_of(_path())) as file:
                        file.write(msgspec.json.encode(_merged(_stored(), before, now)))
                    self._unchanged = now
                    return

    @property
    def last_folder(self) -> str:
        return self.folder or platformdirs.user_documents_dir()

    def remember(self, path: Path, *, study: bool = False) -> None:
        """Put a file first among the recent ones, which include those of other windows."""
        field, path = "recent_studies" if study else "recent_files", path.absolute()
        stored = getattr(Preferences.load(), field)
        names = dict.fromkeys([str(path), *stored, *getattr(self, field)])
        setattr(self, field, list(names)[:MOST_RECENT_FILES])
        if self._unchanged:
            self._unchanged[field] = stored
        self.folder = str(path.parent)
        self.save()


def _path() -> Path:
    return app_folder() / "preferences.json"


def _stored() -> dict[str, Any]:
    try:
        return msgspec.json.decode(_path().read_bytes(), type=dict[str, Any])
    except (OSError, ValueError, msgspec.MsgspecError):
        return {}


def _fits(fields: dict[str, Any]) -> bool:
    try:
        msgspec.convert(fields, Preferences)
    except msgspec.ValidationError:
        return False
    return True


def _merged(stored: Any, before: Any, after: Any) -> Any:
    """A three-way merge: `stored` with the changes from `before` to `after`, key by key in dicts."""
    if not all(isinstance(value, dict) for value in (stored, before, after)):
        return after
    kept = {key: value for key, value in stored.items() if key in after or key not in before}
    changed = (key for key in after if key not in before or after[key] != before[key])
    return kept | {key: _merged(stored.get(key, {}), before.get(key), after[key]) for key in changed}
