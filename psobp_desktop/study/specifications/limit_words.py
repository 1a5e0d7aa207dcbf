"""Specification limits, and how rows stand to them, in words."""

import numpy as np

from psobp_desktop.core.language import Text, _, joined_sentences, listing, text
from psobp_desktop.core.numerals import probability_words
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.status import OK
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.core.verdict import Tone
from psobp_desktop.model.limits import Conformity, Limit, Limits, Standing
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction

STANDING_LABELS = {
    Standing.OUTSIDE: text("Outside limits"),
    Standing.PROBABLY_OUTSIDE: text("Probably outside"),
    Standing.MAY_BE_OUTSIDE: text("May be outside"),
    Standing.UNSURE: text("Cannot be judged"),
    Standing.WITHIN: text("Within limits"),
}


NO_LIMIT_FOR_GRADE = text("no limit for this grade")  # why a row without flags cannot be judged
STANDING_TONES = dict.fromkeys(Standing, Tone.CAUTION) | {
    Standing.OUTSIDE: Tone.POOR,
    Standing.WITHIN: Tone.GOOD,
}


def limit_words(spec: ColumnSpec, limit: Limit, most: int | None = None) -> Text:
    """A target's limits in one phrase, with those of the first `most` grades."""

    def words(ends: Range) -> Text:
        return text("{limit} {unit}", limit=ends.words, unit=spec.unit) if spec.unit else ends.words

    if not limit.grades:
        return words(limit.general)
    phrases = [
        text("{limit} for {name} = {grade}", limit=words(ends), name=limit.by, grade=grade)
        for grade, ends in limit.grades.items()
    ]
    if limit.general.is_bounded:
        phrases.append(text("otherwise {limit}", limit=words(limit.general)))
    return listing(phrases, most=most or len(phrases))


def limit_lines(model: Model, limits: Limits | None = None, most: int | None = None) -> list[Text]:
    """A sentence for each target that has limits: in the model, unless others are given."""
    limits = model.limits if limits is None else limits
    return [
        text("Specification of {name}: {limit}.", name=spec.name, limit=limit_words(spec, limit, most))
        for spec in model.target_specs
        if (limit := limits.get(spec.name))
    ]


def result_text(standing: Standing, status: Text, detail: Text | str = "") -> Text:
    """A row's standing in place of a plain "ok", followed by its flags if it has any."""
    words = STANDING_LABELS[standing]
    words = text("{problem}: {names}", problem=words, names=detail) if detail else words
    return words if status.en == OK.en else Text(f"{words.en}; {status.en}", f"{words.zh}；{status.zh}")


def overall_tally(standing: np.ndarray) -> Text:
    """The number of rows of each standing that occurs, in the words that the rows have."""
    counts = ((label, np.count_nonzero(standing == code)) for code, label in STANDING_LABELS.items())
    return joined_sentences(
        text("{standing}: {count}.", standing=label, count=count) for label, count in counts if count
    )


def tally(spec: ColumnSpec, found: Conformity) -> Text:
    surely, probably, may, unsure, within = np.bincount(found.standing, minlength=len(Standing)).tolist()
    return text(
        "Rows outside: {breaks}. Of these, beyond doubt: {surely}. May be outside: {may}. "
        "Cannot be judged: {unsure}. Within: {within}. Specification: {limit}.",
        limit=limit_words(spec, found.limit, most=6),
        breaks=surely + probably,
        surely=surely,
        may=may,
        unsure=unsure,
        within=within,
    )


def row_result(prediction: Prediction, row: int) -> str:
    """A row's status, led by its standing to the limits: which targets are to blame, or how likely a pass."""
    if not prediction.conformity:
        return str(prediction.status(row))
    standing, detail = Standing(prediction.standing[row]), ""
    blamed = {name: own for name, own in prediction.conformity.items() if own.standing[row] == standing}
    if standing < Standing.UNSURE and prediction.predicted.shape[1] > 1:
        detail = str(listing(blamed, most=4))
    elif Standing.OUTSIDE < standing < Standing.UNSURE and not prediction.status_of_row[row]:
        (own,) = blamed.values()
        detail = _("{chance} to pass", chance=probability_words(own.probability[row]))
    elif standing is Standing.UNSURE and not prediction.status_of_row[row]:
        detail = str(NO_LIMIT_FOR_GRADE)
    return str(result_text(standing, prediction.status(row), detail))
