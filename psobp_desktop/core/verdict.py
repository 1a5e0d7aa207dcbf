"""A judgement in words, with the tone that colours it."""

from dataclasses import dataclass
from enum import StrEnum

from psobp_desktop.core.language import Text, text


class Tone(StrEnum):
    """How good a result is: green, amber or red."""

    GOOD = "good"
    CAUTION = "caution"
    POOR = "poor"

    @property
    def gravity(self) -> int:
        """0 for good, and more for worse."""
        return list(Tone).index(self)


def gravest(*tones: Tone) -> Tone:
    return max(tones, key=lambda tone: tone.gravity)


Remark = tuple[Tone, Text] | None  # one reason of a verdict, if there is anything to say

TONE_LABELS = {Tone.GOOD: text("Good"), Tone.CAUTION: text("Caution"), Tone.POOR: text("Poor")}


@dataclass(frozen=True)
class Verdict:
    """A judgement: its tone, one headline and the reasons."""

    tone: Tone
    headline: Text
    details: list[Text]
