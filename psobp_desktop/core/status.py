"""What can be wrong with one row's prediction, in the app and in every export alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from psobp_desktop.core.language import Text, listing, text


class Flag(IntEnum):
    """One problem of a row, the gravest first. An export's status is the sum of these numbers."""

    NO_PREDICTION = 32
    NO_HISTORY = 64
    TOO_FAR = 8192  # of a forecast
    RULE = 16
    NOT_A_NUMBER = 8
    UNKNOWN = 4
    OUTSIDE = 2
    CHANGED = 512
    SPARSE = 256
    GAP = 1
    UNUSUAL = 128
    CLOSE_CALL = 16384  # between two classes
    JUMP = 32768  # of a forecast
    # Those of a soft sensor
    SET_ASIDE = 4096
    STEADY = 1024
    NO_RESULT = 2048


OK = text("ok")

FLAG_WORDS = {
    Flag.NO_PREDICTION: text("no prediction"),
    Flag.NO_HISTORY: text("not enough history"),
    Flag.TOO_FAR: text("beyond the last step of the forecast"),
    Flag.RULE: text("fails the rule"),
    Flag.NOT_A_NUMBER: text("not a number"),
    Flag.UNKNOWN: text("unknown category"),
    Flag.OUTSIDE: text("outside the training range"),
    Flag.CHANGED: text("changed, but was constant in training"),
    Flag.SPARSE: text("too few measurements to learn from"),
    Flag.GAP: text("gap filled"),
    Flag.UNUSUAL: text("unusual combination of inputs"),
    Flag.CLOSE_CALL: text("close call"),
    Flag.JUMP: text("starts from a sudden jump"),
    Flag.SET_ASIDE: text("wild lab result set aside"),
    Flag.STEADY: text("too little history, so a steady state is assumed"),
    Flag.NO_RESULT: text("no recent lab result"),
}


@dataclass(frozen=True)
class Cause:
    """A flag, the rows that raise it, and the column or rule that is to blame, if there is one."""

    flag: Flag
    rows: np.ndarray  # a mask
    name: str = ""


def statuses_of(causes: Sequence[Cause]) -> tuple[list[Text], np.ndarray]:
    """The distinct statuses, OK first, and each row's place among them. There is at least one cause."""
    causes = sorted(causes, key=lambda cause: list(Flag).index(cause.flag))
    marks = np.array([cause.rows for cause in causes])
    flagged = np.flatnonzero(marks.any(axis=0))
    # Words are made once for each pattern of causes, however many rows share it.
    packed = np.ascontiguousarray(np.packbits(marks[:, flagged], axis=0).T)
    _, examples, pattern = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    status_of_row = np.zeros(marks.shape[1], dtype=np.int32)
    status_of_row[flagged] = pattern + 1
    statuses = [_wording([cause for cause in causes if cause.rows[row]]) for row in flagged[examples]]
    return [OK, *statuses], status_of_row


def _wording(causes: list[Cause]) -> Text:
    unanswered = causes[0].flag is Flag.NO_PREDICTION
    names: dict[Text, list[str]] = {}
    for cause in causes:
        words = text("blank") if unanswered and cause.flag is Flag.GAP else FLAG_WORDS[cause.flag]
        names.setdefault(words, []).append(cause.name)
    phrases = [
        text("{problem}: {names}", problem=words, names=listing(own, most=4)) if any(own) else words
        for words, own in names.items()
    ]
    return Text("; ".join(phrase.en for phrase in phrases), "；".join(phrase.zh for phrase in phrases))
