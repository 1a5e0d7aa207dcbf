"""A health check in plain words."""

import numpy as np

from psobp_desktop.analysis.health.check import Check, TargetCheck
from psobp_desktop.analysis.health.classes import ClassCheck
from psobp_desktop.analysis.health.judgement import Health, Reason, is_wild, one_sided_count
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.numerals import with_unit
from psobp_desktop.core.verdict import TONE_LABELS, Tone, Verdict, gravest
from psobp_desktop.evaluation.classes.remarks import tally_words
from psobp_desktop.evaluation.classes.standing import class_parts
from psobp_desktop.evaluation.verdict import verdict

CONTROL_LIMIT = 3  # in the model's RMSEs

_TONES = {
    Health.GOOD: Tone.GOOD,
    Health.UNSURE: Tone.CAUTION,
    Health.BIASED: Tone.CAUTION,
    Health.RETRAIN: Tone.POOR,
}


def health_verdict(check: Check, target: int) -> Verdict:
    """The verdict on one target of a health check."""
    found, unit = check.targets[target], check.run.model.target_specs[target].unit
    if classes := check.classes:
        health, headline, details = classes.health, classes.headline, _class_details(check, classes)
    else:
        assert found is not None
        figures = text(
            "On {rows} new rows the RMSE is {now}, against {then} when it was trained.",
            rows=found.scores.rows,
            now=with_unit(found.scores.rmse, unit),
            then=with_unit(found.reference.rmse, unit),
        )
        health, headline = found.judgement.health, _headline(found, unit)
        details = [figures, *_explanations(found, unit, check.times)]
    if (trained := verdict(check.run, target)).tone is not Tone.GOOD:
        details.append(text("When it was trained: {reason}", reason=trained.details[0]))
    if shifted := [shift.spec.name for shift in check.shifts if shift.shifted]:
        details.append(text("Inputs that have shifted: {names}.", names=listing(shifted, most=4)))
    # A model that is as accurate as ever is no more to be trusted than it was.
    tone = gravest(_TONES[health], trained.tone)
    if health is Health.GOOD and tone is not Tone.GOOD:
        headline = text(
            "{rating}, as when it was trained: on these rows the model is about as accurate as it was.",
            rating=TONE_LABELS[tone],
        )
    return Verdict(tone, headline, details)


def _class_details(check: Check, found: ClassCheck) -> list[Text]:
    head, details = class_parts(check.run)[0], []
    if found.now:
        details.append(
            text("On {rows} new rows, {result}.", rows=found.now.rows, result=tally_words(head, found.now))
        )
    if len(unknown := check.rows[found.actual < 0]):
        details.append(
            text(
                "Check the labels that are no class of the model, in data rows: {rows}.",
                rows=listing(unknown + 1, most=4),
            )
        )
    return details


def _headline(found: TargetCheck, unit: str) -> Text:
    judged, newest = found.judgement, found.errors[found.judgement.since :]
    match judged.reason:
        case Reason.AS_BEFORE:
            return text("Good: on these rows the model is about as accurate as it was.")
        case Reason.FEW_ROWS:
            return text("Unsure: these rows are too few or too alike to tell.")
        case Reason.ONE_SIDED:
            count = one_sided_count(newest, found.reference.rmse)
            return text("Unsure: {count} of {rows} errors are on one side.", count=count, rows=len(newest))
        case Reason.WILD_ERRORS:
            count = int(is_wild(judged.unexplained, found.reference).sum())
            return text("Unsure: {count} errors are very large.", count=count)
        case Reason.RISING:
            return text("Unsure: the newest errors are large, but that may still be chance.")
        case Reason.BLANK_INPUT:
            names = listing((blank.name for blank in found.blanks), most=3)
            return text("Unsure: the errors are large where {names} is blank.", names=names)
        case Reason.RULED_OUT if found.ruled_out:
            return found.ruled_out.headline
        case Reason.POOR_MODEL:
            return text("Retrain: this model was poor from the start.")
        case Reason.CORNER if found.corner:
            return text("Retrain: the model is far off where {conditions}.", conditions=found.corner.words)
        case Reason.SCATTER if judged.grown_rows < len(found.errors):
            return text(
                "Retrain: the newest {rows} errors scatter {times:.1f} times as widely as errors did.",
                rows=judged.grown_rows,
                times=judged.growth,
            )
        case Reason.SCATTER:
            return text(
                "Retrain: the errors scatter {times:.1f} times as widely as they did.", times=judged.growth
            )
    if judged.offset > 0:
        return text("Biased: the model predicts {size} too high.", size=with_unit(judged.offset, unit))
    return text("Biased: the model predicts {size} too low.", size=with_unit(-judged.offset, unit))


_ADVICE = {
    **dict.fromkeys(
        (Reason.FEW_ROWS, Reason.ONE_SIDED, Reason.RISING),
        text("Check again with more rows, over a longer time."),
    ),
    Reason.BLANK_INPUT: text("Restore that input. Neither a correction nor retraining can replace it."),
    Reason.RULED_OUT: text("The model is not judged on those rows. Find out whether their values are real."),
    Reason.SCATTER: text("A bias correction cannot mend that."),
    Reason.POOR_MODEL: text("It needs more rows, or inputs that say more about the target."),
}


def _explanations(found: TargetCheck, unit: str, times: np.ndarray | None) -> list[Text]:
    judged = found.judgement
    words = [
        text(
            "{name} is blank in {count} of {rows} rows.", name=blank.name, count=blank.count, rows=blank.among
        )
        for blank in found.blanks[:3]
    ]
    if found.blanks and found.blanks[0].among > len(found.rows):
        words.append(text("Those rows are not judged."))
    if judged.reason is Reason.CORNER and found.corner_errors is not None:
        error, rows = _rmse(found.corner_errors, unit), len(found.corner_errors)
        words.append(text("On {rows} rows there, the RMSE is {error}.", rows=rows, error=error))
    if judged.health is not Health.RETRAIN and judged.reason is not Reason.BLANK_INPUT:
        words += _on_the_level(found, unit, times)
    return [*words, _ADVICE[judged.reason]] if judged.reason in _ADVICE else words


def _on_the_level(found: TargetCheck, unit: str, times: np.ndarray | None) -> list[Text]:
    judged, words = found.judgement, []
    if judged.since:
        newest = found.errors[judged.since :]
        words.append(
            text(
                "The bias has changed, so the verdict is on the newest {rows} rows (RMSE {error}).",
                rows=len(newest),
                error=_rmse(newest, unit),
            )
        )
    if judged.reason is Reason.FEW_ROWS:
        size = with_unit(judged.tolerance, unit, 2)
        words.append(text("A bias under {size} would not show.", size=size))
    if (wild := is_wild(judged.unexplained, found.reference)).any():
        words.append(_wild_words(found.rows[wild], times))
        if not wild.all():
            words.append(text("Without them, the RMSE is {error}.", error=_rmse(found.errors[~wild], unit)))
    return words


def _wild_words(rows: np.ndarray, times: np.ndarray | None) -> Text:
    """Where the very large errors are: at their times if they have any, since a log shows no row numbers."""
    if times is None or times.dtype.kind != "M" or np.isnat(times[rows]).any():
        return text("Check the very large errors, in data rows: {rows}.", rows=listing(rows + 1, most=4))
    minutes = (str(time).replace("T", " ").removesuffix(" 00:00") for time in times[rows].astype("M8[m]"))
    return text("Check the very large errors, at {times}.", times=listing(minutes, most=3))


def _rmse(errors: np.ndarray, unit: str) -> str:
    return with_unit(float(np.sqrt(np.mean(errors**2))), unit)
