"""The committee's rules of thumb, in one record. What belongs to an algorithm stays beside it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Inputs and targets are standardised, so errors and noise are shares of the target's variance.

    docs/auto.md says what leaving out each rule costs.
    """

    # Kinds of table
    few_rows: int = 100  # up to here, even a choice of a few parameters recalls the rows that it was made on
    large_ordered_rows: int = 30_000
    design_levels: int = 5  # the most that a factor of a designed experiment takes
    clean_noise: float = 0.04
    precise_error: float = 0.003  # under which rows, and not noise, are what limits a fit

    # Folds and errors
    large_members: float = 2 / 3  # of the members, on a large table
    enough_held_units: int = 330
    most_folds_per_member: int = 3
    most_held_rows: int = 4000  # for each member
    whole_batches: int = 40  # the fewest that are held out whole, for the stated error and the interval
    recency: float = 2.0  # the newest row's error counts this much more than the oldest's
    huber_quantile: float = 0.9
    huber_multiple: float = 3.5
    least_delta: float = 0.1  # in training, or a target that is mostly one value would teach only that
    least_gain: float = 0.01  # a smaller change of an error counts as none

    # The blend
    flexible_discount: float = 0.7
    swarm_choices: float = 4  # the parameters that the search tunes on the held-out rows, in effect
    doubt: float = 12  # independent rows, against which a curve must prove itself on an ordered table
    nearly_as_good: float = 0.12  # a family this much worse than the best has 1/e of its merit
    least_share: float = 0.02
    evidence_draws: int = 400

    # Narrowing a wide table
    most_components: int = 20
    components_beside_features: int = 8
    most_features: int = 56
    rows_per_input: int = 4
    nearly_all: float = 0.98  # of the inputs' variance
    bins: int = 5
    chance_gain: float = 2.5  # in variances, times the logarithm of the number of features

    # The search. A gene runs from -1 to 1, and moves a logarithm by this much each way.
    scale_gene: float = 2.0
    component_gene: float = 2.5
    whitening_gene: float = 0.3
    shrinkage: float = 0.45  # of the scale genes, for the members
    spare_components: float = 0.28  # added to their gene, for the members: twice as many
    slightly_lopsided: float = 0.4  # see `search_space._non_normality`
    clearly_lopsided: float = 1.0
    asinh_centres: tuple[float, ...] = (0.002, 0.5, 0.998)  # quantiles
    asinh_widths: tuple[float, ...] = (2.0, 1.0, 0.5, 0.25, 0.12, 0.06)
    straight_width: float = 4.0  # an asinh this wide is nearly straight, and is left out
    most_asinh_genes: int = 16
    surrogate_units: int = 80
    surrogate_folds: int = 4
    surrogate_scales: tuple[float, float] = (0.11, 2.2)
    surrogate_penalties: tuple[float, float] = (3e-7, 3e-2)  # for each row
    prior_strength: float = 3.0  # how firmly a position is held to the rule of thumb, in rows of evidence

    # The response surface
    surface_rows: int = 300
    surface_terms: int = 66  # as of ten inputs
    surface_draws: int = 300

    # The radial-basis network
    radial_share: float = 0.2  # of the weights
    radial_rows: int = 3000
    most_centres: int = 400
    centres_per_row: int = 2
    seed_weight: float = 2.0  # in a centre, relative to each neighbour
    least_reach: float = 0.05  # of an input, in lengths, relative to the farthest-reaching one
    length_spread: float = 1.0  # of the prior on the logarithm of an input's length
    kernel_rows: int = 256  # in each step
    kernel_steps: int = 40
    kernel_rate: float = 0.4
    kernel_forgetting: float = 0.3
    noise_multiples: tuple[float, ...] = (0.25, 1, 4, 16)

    # The smooth networks
    smooth_weights: int = 220  # at most
    smooth_epochs: int = 4  # in a round
    smooth_weights_per_row: int = 2
    smooth_rows: int = 4000
    smooth_patience: int = 5

    # The flexible networks
    flexible_slack: float = 1.08  # averaging cancels overfitting, so their mean is best a little later
    flexible_weights_per_row: int = 40  # at most, of all of them together
    two_line_inputs: int = 24  # the most inputs that get two lines each
    three_line_inputs: int = 6  # on a large table
    line_share: float = 0.4  # of the weights, at most
    line_spread: float = 0.1  # of the starting weights
    pieces: tuple[int, int] = (12, 128)  # of a line; a large table gets up to the second
    rows_per_piece: int = 80
    rate: float = 0.02
    decay: float = 0.04
    batch: int = 80
    noise_levels: tuple[float, ...] = (0.01, 0.1, 0.4)
    steps_at_noise_levels: tuple[int, ...] = (6500, 4000, 800)
    steps_per_row: int = 12  # at most
    caution: float = 0.3  # the jitter, and the further decay, for each unit of noise
    large_batch: int = 256
    large_steps: int = 500  # times the rows to the next power
    large_steps_growth: float = 0.3


TUNING = Tuning()
