"""The simulated data sets that ship with the app."""

from dataclasses import dataclass
from pathlib import Path

from psobp_desktop import RESOURCES
from psobp_desktop.language import Text, current_language, text


@dataclass(frozen=True)
class Sample:
    key: str
    title: Text
    description: Text

    @property
    def path(self) -> Path:
        """The workbook whose headers are in the current language."""
        return RESOURCES / "samples" / f"{self.key}-{current_language()}.xlsx"


SAMPLES = (
    Sample(
        "coating",
        text("Zinc coating weight (simulated)"),
        text("Predict coating weight from air-knife pressure, nozzle distance, line speed and thickness."),
    ),
)
