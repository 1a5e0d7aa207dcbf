"""What choosing a forecast does to a study."""

from msgspec.structs import replace

from psobp_desktop.core.table import Kind
from psobp_desktop.features.forecast.seasons import calendar_seasons
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.study.study import Study

_USUAL_STEPS, _MOST_SUGGESTED = 6, 96


def suggested_steps(selection: Selection | None) -> int:
    """One turn of the calendar's shortest season, such as a day of hourly rows, or else a few steps."""
    if selection is None or selection.time_column is None or selection.time_column.kind is not Kind.TIME:
        return _USUAL_STEPS
    seasons = calendar_seasons(selection.derivation.calendar, len(selection.sequence) // 2)
    return next((season for season in seasons if season <= _MOST_SUGGESTED), _USUAL_STEPS)


def with_forecast(study: Study, steps: int) -> Study:
    """The study that forecasts so many steps, without the choices that a forecast makes itself."""
    if not steps:
        return study.with_steps(forecast=0)
    return study.with_steps(forecast=steps, lags={}, horizon=0, window=0.0, delay=0.0, soft_sensor=None)


def with_known_input(study: Study, name: str, known: bool) -> Study:
    if known:
        return study.with_known([name])
    others = tuple(own for own in study.recipe.known if own != name)
    return study.with_recipe(replace(study.recipe, known=others))
