"""Alarms in the log: raised, cleared when their cause ends, and acknowledged by a person."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from psobp_desktop.core.language import Text
from psobp_desktop.core.verdict import Tone
from psobp_desktop.study.monitoring.clock import datetime_of
from psobp_desktop.study.monitoring.log import LogSeries

_SAME_EXCURSION = 8 * 3600.0  # seconds: a shift


class AlarmKind(StrEnum):
    """What an alarm is about, the gravest first."""

    SPECIFICATION = "specification"
    SOURCE = "source"
    STALE = "stale"
    DRIFT = "drift"
    STUCK = "stuck"
    MISSING = "missing"
    RANGE = "range"
    RESULT = "result"  # that a soft sensor has set aside


@dataclass(frozen=True)
class Alarm:
    """One alarm, from its start to its end."""

    id: int
    kind: AlarmKind
    subject: str  # the target, input or file
    words: Text
    raised: datetime
    cleared: datetime | None
    acknowledged: datetime | None
    acknowledged_by: str

    @property
    def tone(self) -> Tone:
        return Tone.POOR if self.kind is AlarmKind.SPECIFICATION else Tone.CAUTION


class Board:
    """The alarms that stand, within one transaction."""

    def __init__(self, series: LogSeries) -> None:
        self._series = series
        standing = series.run(
            "SELECT kind, subject, id FROM alarms WHERE series = $series AND cleared IS NULL"
        )
        self.standing = {(AlarmKind(kind), subject): number for kind, subject, number in standing}

    def set(self, kind: AlarmKind, subject: str, words: Text | None, time: float) -> None:
        """Raise an alarm, or give a standing one these words; without words, clear it."""
        number = self.standing.get((kind, subject))
        if words and number is None and not self._resumed(kind, subject, time):
            adding = "INSERT INTO alarms VALUES (NULL, $series, ?, ?, ?, ?, ?, NULL, NULL, '')"
            self.standing[kind, subject] = self._series.run(
                adding, kind, subject, words.en, words.zh, time
            ).lastrowid
        elif number is not None and words:
            self._series.run(
                "UPDATE alarms SET words = ?, words_zh = ? WHERE id = ?", words.en, words.zh, number
            )
        elif number is not None:
            self._series.run("UPDATE alarms SET cleared = max(?, raised) WHERE id = ?", time, number)
            del self.standing[kind, subject]

    def english_words(self, kind: AlarmKind, subject: str) -> str:
        """What a standing alarm says."""
        found = self._series.run("SELECT words FROM alarms WHERE id = ?", self.standing[kind, subject])
        return str(found.fetchone()[0])

    def _resumed(self, kind: AlarmKind, subject: str, time: float) -> bool:
        """Take up a range alarm that has only just ended, as an input near an end crosses it many times."""
        if kind is not AlarmKind.RANGE:
            return False
        found = self._series.run(
            "SELECT id FROM alarms WHERE series = $series AND cleared >= ? AND kind = ? AND subject = ?"
            " ORDER BY cleared DESC LIMIT 1",
            *(time - _SAME_EXCURSION, kind, subject),
        ).fetchone()
        if found:
            self._series.run("UPDATE alarms SET cleared = NULL WHERE id = ?", found[0])
            self.standing[kind, subject] = found[0]
        return found is not None


def acknowledge(series: LogSeries, ids: Sequence[int], by: str, now: float) -> None:
    series.run_each(
        "UPDATE alarms SET acknowledged = ?, acknowledged_by = ? WHERE id = ? AND acknowledged IS NULL",
        [(now, by, number) for number in ids],
    )


def alarms_during(series: LogSeries, start: float, end: float) -> list[Alarm]:
    """The alarms that stood at some time from `start` until `end`, the newest first."""
    chosen = (
        "SELECT id, kind, subject, words, words_zh, raised, cleared, acknowledged, acknowledged_by"
        " FROM alarms WHERE series = $series AND raised < ?"
    )
    found = series.run(
        f"{chosen} AND cleared IS NULL UNION ALL {chosen} AND cleared >= ? ORDER BY raised DESC, id DESC",
        *(end, end, start),
    )
    return [
        Alarm(
            number, AlarmKind(kind), subject, Text(en, zh), datetime_of(raised), _when(over), _when(seen), by
        )
        for number, kind, subject, en, zh, raised, over, seen, by in found
    ]


def _when(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime_of(seconds)
