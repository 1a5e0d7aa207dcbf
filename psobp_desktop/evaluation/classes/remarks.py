"""What a classifier's verdict says: what it catches, and whether that beats the commonest class."""

from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.table import Kind
from psobp_desktop.core.verdict import Remark, Tone
from psobp_desktop.evaluation.classes.metrics import ClassScores
from psobp_desktop.evaluation.classes.standing import ClassStanding, class_parts
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.skill import CLEAR_GAIN, SIGNIFICANCE
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.class_head import ClassHead

FEW_CLASS_ROWS = 5  # among the judged rows: all of so few may be caught by luck
_WEAK_SAVING = 0.5
_WEAK_RECALL = 0.5


def tally_words(head: ClassHead, scores: ClassScores) -> Text:
    """Such as "it catches 41 of 46 “fail”, with 12 false alarms"."""
    if len(head.classes) > 2:
        right = round(scores.accuracy * scores.rows)
        return text("it gets {right} right ({share:.0%})", right=right, share=scores.accuracy)
    alarms = scores.false_alarms(head.event)
    return text(
        "it catches {caught} of {count} “{label}”, with {alarms}",
        caught=scores.caught(head.event),
        count=scores.class_rows[head.event],
        label=head.labels[head.event],
        alarms=text("1 false alarm") if alarms == 1 else text("{count} false alarms", count=alarms),
    )


def class_headline(run: EvaluatedModel, own: ClassStanding) -> Text:
    """The `tally_words` of the judging part, with which rows those are."""
    head, evidence = class_parts(run)
    values = {"rows": own.scores.rows, "result": tally_words(head, own.scores)}
    if run.data.folds:
        return text("Cross-validated on {rows} rows, {result}.", **values)
    if evidence.judged_on is Part.VALIDATION:
        return text("On {rows} validation rows, {result}.", **values)
    if run.data.split.by_time:
        return text("On the last {rows} rows, unseen in training, {result}.", **values)
    return text("On {rows} rows unseen in training, {result}.", **values)


def class_remarks(run: EvaluatedModel, own: ClassStanding) -> list[Remark]:
    head, _evidence = class_parts(run)
    against_constant = _against_constant(head, own)
    compared = against_constant[0] is not Tone.POOR and not run.recipe.settings.learner.is_baseline
    return [
        against_constant,
        *_on_each_class(head, own),
        _against_logistic(own) if compared else None,
        None if head.has_equal_costs else (Tone.GOOD, decision_words(head)),
        (Tone.GOOD, text("Its 0 and 1 were taken as two classes."))
        if head.classes.spec.kind is Kind.NUMBER
        else None,
    ]


def decision_words(head: ClassHead) -> Text:
    """The threshold, or the costs of a miss."""
    if len(head.classes) == 2:
        label = head.labels[head.event]
        return text(
            "“{label}” is predicted above a probability of {threshold:.3g}.",
            label=label,
            threshold=head.threshold,
        )
    pairs = zip(head.labels, head.miss_costs, strict=True)
    costs = [f"{label} {cost:.3g}" for label, cost in pairs if cost != 1]
    return text("The cost of a miss is 1, except: {costs}.", costs=listing(costs))


def _against_constant(head: ClassHead, own: ClassStanding) -> tuple[Tone, Text]:
    scores, label = own.scores, head.labels[own.best_constant]
    if scores.class_rows[own.best_constant] == scores.rows:
        return Tone.POOR, text(
            "All of these rows are “{label}”, so they cannot show that it tells the classes apart.",
            label=label,
        )
    share = scores.class_rows[own.best_constant] / scores.rows
    constant = text("always predicting “{label}” ({share:.0%} right)", label=label, share=share)
    if own.p_value >= SIGNIFICANCE:
        if own.probability_p_value < SIGNIFICANCE:
            return Tone.CAUTION, text(
                "Its probabilities are better than chance, but its classes are not clearly better than "
                "{constant}. If a miss costs more than a false alarm, set that cost or the threshold.",
                constant=constant,
            )
        if own.saving < CLEAR_GAIN:
            return Tone.POOR, text("It does no better than {constant}. Do not rely on it.", constant=constant)
        return Tone.POOR, text(
            "Its lead over {constant} may be chance. Do not rely on it.", constant=constant
        )
    tone = Tone.CAUTION if own.saving < _WEAK_SAVING else Tone.GOOD
    values = {"saving": own.saving, "constant": constant}
    if not head.has_equal_costs:
        return tone, text("Its errors cost {saving:.0%} less than those of {constant}.", **values)
    if tone is Tone.CAUTION:
        return tone, text("It makes only {saving:.0%} fewer errors than {constant}.", **values)
    return tone, text("It makes {saving:.0%} fewer errors than {constant}.", **values)


def _on_each_class(head: ClassHead, own: ClassStanding) -> list[Remark]:
    """A good overall figure must not hide a class that is missed, or that these rows hardly hold."""
    scores, missed, scarce, others = own.scores, [], [], {}
    for number, (label, count) in enumerate(zip(head.labels, scores.class_rows, strict=True)):
        tally = text(
            "“{label}” ({caught} of {count})", label=label, caught=scores.caught(number), count=count
        )
        if count < FEW_CLASS_ROWS:
            scarce.append(tally)
        elif scores.caught(number) <= _WEAK_RECALL * count:
            missed.append(tally)
        else:
            others[scores.caught(number) / count] = tally
    weakest = others[min(others)] if len(others) > 2 and not missed and min(others) < 1 else None
    return [
        (Tone.GOOD, text("The class that it catches least often is {weakest}.", weakest=weakest))
        if weakest
        else None,
        (Tone.CAUTION, text("It catches no more than half of: {classes}.", classes=listing(missed)))
        if missed
        else None,
        (Tone.CAUTION, text("Too few rows to judge these classes by: {classes}.", classes=listing(scarce)))
        if scarce
        else None,
    ]


def _against_logistic(own: ClassStanding) -> Remark:
    """How the baseline compares. That is advice on the method, and says nothing against the accuracy."""
    loss, logistic = own.scores.log_loss, own.logistic
    values = {"share": logistic.accuracy, "loss": logistic.log_loss, "own": loss}
    if loss < (1 - CLEAR_GAIN) * logistic.log_loss:
        return Tone.GOOD, text(
            "Its log loss of {own:.3g} beats a logistic fit's {loss:.3g} ({share:.0%} right).", **values
        )
    if loss <= (1 + CLEAR_GAIN) * logistic.log_loss:
        return Tone.GOOD, text("A logistic fit does as well, and is simpler.")
    return Tone.GOOD, text(
        "Its log loss of {own:.3g} is worse than a logistic fit's {loss:.3g} ({share:.0%} right).", **values
    )
