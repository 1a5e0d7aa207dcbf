"""Specification limits, and how rows stand to them, in words."""

import numpy as np

from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.status import OK
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.core.verdict import Tone
from psobp_desktop.model.limits import Conformity, Limit, Limits, Standing
from psobp_desktop.model.model import Model

STANDING_LABELS = {
    Standing.OUTSIDE: text("Outside limits"),
    Standing.PROBABLY_OUTSIDE: text("Probably outside"),
    Standing.MAY_BE_OUTSIDE: text("May be outside"),
    Standing.UNSURE: text("Cannot be judged"),
    Standing.WITHIN: text("Within limits"),
}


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
    passed, failed = (np.count_nonzero(standing == code) for code in (Standing.WITHIN, Standing.OUTSIDE))
    return text(
        "Pass: {passed}. Doubtful: {doubtful}. Fail: {failed}.",
        passed=passed,
        doubtful=len(standing) - passed - failed,
        failed=failed,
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
