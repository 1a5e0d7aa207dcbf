"""The kinds of result that the app saves."""

from enum import StrEnum

from psobp_desktop import APP_NAME

PART_COLUMN = "used_for"  # the last column of a prepared table
COLUMN_ENDINGS = ("_predicted", "_low", "_high")  # of a target's columns, in predictions and exports


class Result(StrEnum):
    """A kind of result, whatever its format. Files state these values, so they must not change."""

    MODEL = "model"
    STUDY = "study"
    PREDICTIONS = "predictions"
    TABLE = "prepared table"
    MODEL_REPORT = "model report"
    COMPARISON = "comparison"
    HEALTH_CHECK = "health check"
    SET_POINTS = "set points"
    PERIOD_REPORT = "period report"
    CALCULATOR = "calculator"
    PROGRAM = "program"

    @property
    def label(self) -> str:
        """What a document of this kind says of itself in its properties."""
        return f"{APP_NAME}: {self}"
