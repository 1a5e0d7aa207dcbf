"""What a comparison shows and how it was made, in plain words."""

import numpy as np

from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.numerals import with_unit
from psobp_desktop.core.verdict import Tone, Verdict
from psobp_desktop.evaluation.comparison.entrants import entrant_label, own_settings
from psobp_desktop.evaluation.comparison.plan import SCHEMES
from psobp_desktop.evaluation.comparison.record import ACCURACY, Comparison
from psobp_desktop.evaluation.comparison.significance import LEVEL, TIME_BLOCKS


def lead(comparison: Comparison, target: int, first: int, second: int) -> int:
    """The sign of the first method's lead over the second: 1 or -1 beyond chance, else 0."""
    means = [comparison.figures(result, target).mean() for result in (first, second)]
    sign = np.sign(means[1] - means[0])
    # Over blocks of time, one method can win most of them and still lose on the whole.
    agreed = sign == -np.sign(comparison.differences[target, first, second])
    return int(sign) if agreed and comparison.p_values[target, first, second] < LEVEL else 0


def comparison_verdict(comparison: Comparison, target: int) -> Verdict:
    """The verdict on which method is best for a target."""
    best, *others = comparison.ranking(target)
    labels = [entrant_label(name) for name in comparison.methods]
    error = with_unit(comparison.figures(best, target).mean(), comparison.targets[target].unit)
    headline = text("Lowest mean RMSE: {method}, {error}", method=labels[best], error=error)
    if comparison.of_classes:
        share = comparison.figures(best, target, ACCURACY).mean()
        headline = text(
            "Best probabilities: {method}, with {share:.1%} right", method=labels[best], share=share
        )
    if np.isnan(comparison.p_values[target, best, others]).all():
        return Verdict(Tone.CAUTION, headline, [text("Too few repeats or test rows to rule out chance.")])
    beaten = [labels[other] for other in others if lead(comparison, target, best, other) > 0]
    level = [labels[other] for other in others if labels[other] not in beaten]
    details = []
    if beaten:
        details.append(text("It beats {methods} by more than chance.", methods=listing(beaten, most=20)))
    if level:
        details.append(text("Its lead over {methods} may be chance.", methods=listing(level, most=20)))
    return Verdict(Tone.CAUTION if level else Tone.GOOD, headline, details)


def how_compared(comparison: Comparison) -> list[Text]:
    """The sentences that state the comparison's method."""
    plan, sentences = comparison.plan, []
    if comparison.repeats < plan.repeats:
        counts = {"done": comparison.repeats, "planned": plan.repeats}
        sentences.append(text("Repeats finished: {done} of {planned}.", **counts))
    sentences.append(_on_the_splits(comparison))
    if plan.scheme == "growing":
        sentences.append(text("The table and the test are for the largest training size."))
    holm = text(
        "p is adjusted for all pairs of methods (Holm). Under {level:g}, it counts as more than chance.",
        level=LEVEL,
    )
    sentences += [_on_the_settings(comparison), _on_test_rows(comparison), _on_the_test(comparison), holm]
    if comparison.margins is not None:
        sentences.append(
            text("A difference and its 95% interval are those of that test. The interval is not adjusted.")
        )
    if comparison.of_classes:
        sentences.append(
            text(
                "Splits are stratified. The RMSE is that of the classes' probabilities: "
                "the root of the Brier score."
            )
        )
    return sentences


def _on_the_splits(comparison: Comparison) -> Text:
    scheme, counts = comparison.plan.scheme, {"rows": comparison.row_count, "repeats": comparison.repeats}
    if scheme == "leave-one-out":
        return text(
            "Leave-one-out on {rows:,} rows, with replicates and groups left out whole. Repeats: {repeats}. "
            "The figures pool all rows of a repeat.",
            **counts,
        )
    known, test = comparison.split_rows[0 if scheme == "rolling" else -1]
    return text(
        "{scheme} on {rows:,} rows. Repeats: {repeats}. Splits in each: {splits}, "
        "of up to about {known:,} rows to train and validate and {test:,} to test.",
        scheme=SCHEMES[scheme],
        splits=len(comparison.split_rows),
        known=known,
        test=test,
        **counts,
    )


def _on_the_settings(comparison: Comparison) -> Text:
    if any(map(own_settings, comparison.methods)):
        return text("All methods get the same splits, and the same settings but for those in their names.")
    return text(
        "All methods get the same splits and settings, and all swarms the same population and iterations."
    )


def _on_test_rows(comparison: Comparison) -> Text:
    if comparison.kept_out:
        return text(
            "Test rows kept out of the comparison, to judge the method chosen: {count:,}.",
            count=comparison.kept_out,
        )
    return text("All rows took part, so none is left untouched to judge the method chosen.")


def _on_the_test(comparison: Comparison) -> Text:
    if comparison.split.by_time:
        return text(
            "Test rows always follow their training rows, and repeats differ only in the seed. "
            "The paired t-test goes over up to {count} blocks of test rows.",
            count=TIME_BLOCKS,
        )
    return text("The paired t-test over the splits is corrected for their overlap (Nadeau and Bengio).")
