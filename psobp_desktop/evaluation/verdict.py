"""How far a model can be trusted: good, caution or poor, with the reasons in plain words."""

import math

from psobp_desktop.core.language import Text, joined_sentences, listing, text
from psobp_desktop.core.numerals import figure, with_unit
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.core.verdict import TONE_LABELS, Remark, Tone, Verdict, gravest
from psobp_desktop.evaluation.baselines import LAST_VALUE, LINEAR, MEAN, STATIC
from psobp_desktop.evaluation.by_step import against_naive
from psobp_desktop.evaluation.classes.remarks import class_headline, class_remarks
from psobp_desktop.evaluation.classes.standing import class_standing
from psobp_desktop.evaluation.directions import direction_remarks
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.evidence import Leak
from psobp_desktop.evaluation.intervals import COVERAGE
from psobp_desktop.evaluation.skill import CLEAR_GAIN, LEAD_SIGNIFICANCE, SIGNIFICANCE
from psobp_desktop.evaluation.standing import TargetStanding, standing
from psobp_desktop.features.encoding import Quantity
from psobp_desktop.features.splitting.split import Part

FEW_ROWS = 10
GOOD_HIT_RATE, POOR_HIT_RATE = 0.9, 0.5
_WEAK_R2 = 0.5


def model_verdict(run: EvaluatedModel) -> Verdict:
    """The verdict on a whole model, in brief: that of its worst target, with the first one's main reason."""
    names = [spec.name for spec in run.model.target_specs]
    verdicts = {name: verdict(run, target) for target, name in enumerate(names)}
    tone = gravest(*(own.tone for own in verdicts.values()))
    worst = [name for name, own in verdicts.items() if own.tone is tone]
    words = {"tone": TONE_LABELS[tone], "names": listing(worst, most=3)}
    if tone is Tone.GOOD:
        return Verdict(tone, text("Model verdict: {tone}.", **words), [])
    reason = verdicts[worst[0]].details[0]
    if len(names) == 1:
        return Verdict(tone, text("Model verdict: {tone}.", **words), [reason])
    reason = reason if len(worst) == 1 else text("{name}: {reason}", name=worst[0], reason=reason)
    return Verdict(tone, text("Model verdict: {tone} for {names}.", **words), [reason])


def verdict_line(run: EvaluatedModel) -> Text:
    """The model's verdict as one line, for whatever rests on the model."""
    brief = model_verdict(run)
    return joined_sentences([brief.headline, *brief.details])


def resting_on(run: EvaluatedModel, own: Verdict) -> Verdict:
    """A verdict on something that the model gave, which can be no better than the model's own."""
    model = model_verdict(run)
    if model.tone is Tone.GOOD:
        return own
    return Verdict(gravest(own.tone, model.tone), own.headline, [verdict_line(run), *own.details])


def verdict(run: EvaluatedModel, target: int) -> Verdict:
    """The verdict on one target. Its gravest remark comes first, and gives the tone."""
    if run.classes:
        return _class_verdict(run)
    part, own = run.judged_on(target), standing(run, target)
    spec, corrections = run.model.target_specs[target], correction_notes(run, target)
    unit = spec.unit
    chance = _against_mean(own, unit)
    is_static = not (run.model.correctors or run.model.refinements)
    meets_line = is_static and not chance and not run.recipe.settings.learner.is_baseline
    remarks = [
        chance,
        *map(_on_a_leak, run.open_leaks(target)),
        _against_tolerance(own, spec) if own.tolerance else None,
        None if chance or own.tolerance else _on_the_variation(own) or _on_the_rest(run, target),
        *_against_the_past(run, target, own, unit),
        _against_linear(own, unit) if meets_line else None,
        _on_the_interval(run, target, own.scores.rows, unit),
        *_cautions(run, own.scores.rows, part, own),
        *_on_what_was_assumed(run, spec.name),
        *direction_remarks(run.directions_of(target), run.direction_check(target), spec),
        _on_the_refit(run),
        *((Tone.GOOD, words) for words in corrections),
        (Tone.GOOD, text("These figures are from before the correction.")) if corrections else None,
    ]
    return _gravest_first(_headline(run, part, own, unit), remarks)


def _class_verdict(run: EvaluatedModel) -> Verdict:
    own = class_standing(run)
    first, *others = class_remarks(run, own)
    leaks, cautions = map(_on_a_leak, run.open_leaks(0)), _cautions(run, own.scores.rows, run.judged_on(0))
    return _gravest_first(class_headline(run, own), [first, *leaks, *others, *cautions, _on_the_refit(run)])


def _gravest_first(figures: Text, remarks: list[Remark]) -> Verdict:
    made = sorted(filter(None, remarks), key=lambda remark: -remark[0].gravity)
    tone = made[0][0]
    headline = text("{tone}. {error}", tone=TONE_LABELS[tone], error=figures)
    return Verdict(tone, headline, [words for _, words in made])


def correction_notes(run: EvaluatedModel, target: int) -> list[Text]:
    return [
        text(
            "A bias correction of {shift} was added on {day}, from {source}.",
            shift="+" * (shift > 0) + with_unit(shift, run.model.target_specs[target].unit),
            day=f"{correction.made:%Y-%m-%d}",
            source=correction.source,
        )
        for correction in run.corrections
        if (shift := correction.shifts[target])
    ]


def _headline(run: EvaluatedModel, part: Part, own: TargetStanding, unit: str) -> Text:
    values = {"rows": own.scores.rows, "error": with_unit(own.scores.rmse, unit)}
    if run.data.folds:
        low, high = (figure(end, 2) for end in own.rmse_range)
        return text(
            "Cross-validated on {rows} rows, the typical error (RMSE) is {error}, likely {low} to {high}.",
            low=low,
            high=high,
            **values,
        )
    if part is Part.VALIDATION:
        return text("On {rows} validation rows, the typical error (RMSE) is {error}.", **values)
    if plan := run.model.derivation.forecast:
        return text(
            "On {rows} unseen rows, forecast up to {steps} steps ahead, the typical error (RMSE) is {error}.",
            steps=plan.steps,
            **values,
        )
    if run.data.split.by_time:
        return text(
            "On the last {rows} rows, unseen in training, the typical error (RMSE) is {error}.", **values
        )
    return text("On {rows} rows unseen in training, the typical error (RMSE) is {error}.", **values)


def _against_mean(own: TargetStanding, unit: str) -> Remark:
    if own.skill.p_value < SIGNIFICANCE:
        return None
    error = with_unit(own.baselines[MEAN], unit)
    if own.scores.rmse >= (1 - CLEAR_GAIN) * own.baselines[MEAN]:
        return Tone.POOR, text(
            "It does no better than always predicting the mean (RMSE {error}). Do not rely on it.",
            error=error,
        )
    return Tone.POOR, text(
        "Its lead over always predicting the mean (RMSE {error}) may be chance. Do not rely on it.",
        error=error,
    )


def _against_tolerance(own: TargetStanding, spec: ColumnSpec) -> Remark:
    assert own.tolerance and own.hit_rate is not None
    words = {"rate": own.hit_rate, "tolerance": own.tolerance.words(spec)}
    if own.hit_rate >= GOOD_HIT_RATE:
        return Tone.GOOD, text("The hit rate within {tolerance} is {rate:.1%}.", **words)
    return Tone.POOR if own.hit_rate < POOR_HIT_RATE else Tone.CAUTION, text(
        "The hit rate within {tolerance} is only {rate:.1%}; good needs {needed:.0%}.",
        needed=GOOD_HIT_RATE,
        **words,
    )


def _on_the_variation(own: TargetStanding) -> Remark:
    """Without a tolerance, a good model explains half of the variation, beyond chance."""
    r2, rmse = own.scores.r2, own.scores.rmse
    if r2 is None or r2 <= 0:
        return Tone.CAUTION, text("It finds the level of these rows, but not their ups and downs.")
    if r2 < _WEAK_R2:
        return Tone.CAUTION, text("It explains only {share:.0%} of the variation.", share=r2)
    if (1 - r2) * own.skill.worst_rmse**2 > (1 - _WEAK_R2) * rmse**2:
        return Tone.CAUTION, text(
            "It explains {share:.0%} of the variation, but on too few independent rows to be sure.", share=r2
        )
    return None


def _on_the_rest(run: EvaluatedModel, target: int) -> Remark:
    if (r2 := run.scores[target].running_r2) is None or r2 >= _WEAK_R2:
        return None
    return Tone.CAUTION, text(
        "It mostly tells a stopped plant from a running one: while running, it explains only {share:.0%} of "
        "the variation. Leave out the stops with a rule (--keep).",
        share=max(r2, 0.0),
    )


def _against_the_past(run: EvaluatedModel, target: int, own: TargetStanding, unit: str) -> list[Remark]:
    """How the model compares with what earlier measured values alone would give."""
    if (plan := run.model.derivation.forecast) and (by_step := run.scores[target].by_step):
        return [
            *against_naive(by_step, own.scores.rmse, own.baselines, plan.targets[target].naive_season, unit)
        ]
    if run.model.correctors:
        return _as_soft_sensor(own, run.scores[target].last_value_p or 0.0, unit)
    return [_against_last_value(own, unit)]


def _against_last_value(own: TargetStanding, unit: str) -> Remark:
    if LAST_VALUE not in own.baselines or own.scores.rmse < own.baselines[LAST_VALUE]:
        return None
    return Tone.CAUTION, text(
        "It is no better than repeating the previous measured value (RMSE {error}), where that is at hand.",
        error=with_unit(own.baselines[LAST_VALUE], unit),
    )


def _as_soft_sensor(own: TargetStanding, p_value: float, unit: str) -> list[Remark]:
    """How a soft sensor compares with what the plant has without it, and with its own network alone."""
    rmse, last, remarks = own.scores.rmse, own.baselines.get(LAST_VALUE), list[Remark]()
    if last is None:
        remarks.append((Tone.CAUTION, text("No lab result was reported in time to judge it by.")))
    elif rmse < (1 - CLEAR_GAIN) * last and p_value >= LEAD_SIGNIFICANCE:
        words = text(
            "Its lead over holding the last lab result (RMSE {error}) may be chance.",
            error=with_unit(last, unit),
        )
        remarks.append((Tone.CAUTION, words))
    elif rmse < (1 - CLEAR_GAIN) * last:
        words = text(
            "With lab results arriving as in service, that is {gain:.0%} less error than holding "
            "the last one (RMSE {error}).",
            gain=min(0.99, 1 - rmse / last),
            error=with_unit(last, unit),
        )
        remarks.append((Tone.GOOD, words))
    else:
        words = text(
            "It is no better than holding the last lab result (RMSE {error}).", error=with_unit(last, unit)
        )
        remarks.append((Tone.CAUTION, words))
    if (static := own.baselines.get(STATIC)) is not None:
        words = text("Without lab results, its RMSE would be {error}.", error=with_unit(static, unit))
        remarks.append((Tone.GOOD, words))
    return remarks


def _against_linear(own: TargetStanding, unit: str) -> Remark:
    """How a line compares. That is advice on the method, and says nothing against the model's accuracy."""
    rmse, linear = own.scores.rmse, own.baselines[LINEAR]
    if linear > (1 + CLEAR_GAIN) * max(rmse, own.baselines[MEAN]):  # a gain over that would flatter
        words = text(
            "It beats a straight-line fit, which fails here (RMSE {error}).", error=with_unit(linear, unit)
        )
        return Tone.GOOD, words
    if rmse < (1 - CLEAR_GAIN) * linear:
        gain = min(0.99, 1 - rmse / linear)
        return Tone.GOOD, text("That is {gain:.0%} less error than a straight-line fit.", gain=gain)
    if rmse <= (1 + CLEAR_GAIN) * linear:
        return Tone.GOOD, text("A straight-line fit does as well, and is simpler.")
    return Tone.GOOD, text(
        "That is worse than a straight-line fit (RMSE {error}).", error=with_unit(linear, unit)
    )


def _on_the_interval(run: EvaluatedModel, target: int, rows: int, unit: str) -> Remark:
    head, scores = run.model.heads[target], run.scores[target]
    coverage, width = scores.coverage, Text(*["±" + with_unit(scores.half_width, unit)] * 2)
    if head.logarithm or (len(head.interval.levels) > 1 and not run.model.correctors):
        width = text("{width} wide but changing with the level", width=with_unit(2 * scores.half_width, unit))
    if scores.by_step:
        width = text("{width} wide but changing with the step", width=with_unit(2 * scores.half_width, unit))
    if coverage is None:
        return Tone.GOOD, text("The 90% interval is typically {width}.", width=width)
    by_chance = 3 * math.sqrt(COVERAGE * (1 - COVERAGE) / rows)
    too_low = coverage < COVERAGE - max(0.1, by_chance)
    return Tone.CAUTION if too_low else Tone.GOOD, text(
        "The 90% interval, typically {width}, held {coverage:.0%} of these rows.",
        width=width,
        coverage=coverage,
    )


def _on_a_leak(leak: Leak) -> Remark:
    return Tone.CAUTION, text(
        "{reason} If it is known in advance, confirm that (--known).", reason=leak.reason
    )


def _on_the_refit(run: EvaluatedModel) -> Remark:
    words = text("These figures are from the run before the refit on all rows.")
    return (Tone.GOOD, words) if run.refitted else None


def _on_what_was_assumed(run: EvaluatedModel, name: str) -> list[Remark]:
    """Codes for classes, or interpolated values, may look well fitted, and the app cannot tell."""
    codes = "taken_as_number", "zero_one_as_number", "interpolated"
    doubts = (own for own in run.data.notices if own.code in codes)
    return [(Tone.CAUTION, doubt) for doubt in doubts if name in doubt.columns]


def _is_well_within(own: TargetStanding) -> bool:
    """Whether the hit rate would be good even with errors as large as chance allows."""
    return own.worst_hit_rate is not None and own.worst_hit_rate >= GOOD_HIT_RATE


def _cautions(run: EvaluatedModel, rows: int, part: Part, own: TargetStanding | None = None) -> list[Remark]:
    found = list[Text]()
    if part is Part.VALIDATION:
        found.append(text("There are no test rows. Validation rows steer the training, so they may flatter."))
    if rows < FEW_ROWS:
        found.append(text("So few rows give only a rough figure."))
    elif own and own.tolerance and own.skill.effective_rows < FEW_ROWS and not _is_well_within(own):
        found.append(text("These rows err together, so their hit rate is only a rough figure."))
    if any(isinstance(item, Quantity) for item in run.model.inputs):
        # A model that only recalls each setting's mean passes such a test, and may be wrong between them.
        found += [notice for notice in run.data.notices if notice.code == "few_settings"]
    if dropped := run.recipe.edits.hard_test_rows:
        found.append(
            text(
                "Test rows with large errors were excluded or changed by hand after an earlier run "
                "({count:,}), so these figures may flatter the model. Check it on new rows.",
                count=len(dropped),
            )
        )
    if run.stopped:
        found.append(text("Training was stopped early; this is the best model up to then."))
    return [(Tone.CAUTION, words) for words in found]
