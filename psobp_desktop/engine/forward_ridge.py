"""Ridge regression on rows in time order, judged only on rows that come after those it learnt from.

This is evaluation on a rolling origin (Tashman 2000), in blocks. It needs only each block's cross products.
"""

from dataclasses import dataclass

import numpy as np

BLOCKS = 8
PENALTIES = np.append(np.logspace(-6, 1.5, 16), 1e9)  # the last leaves only the constant
_FIRST_JUDGED = 3  # earlier blocks have too little before them


@dataclass(frozen=True)
class BlockedRidge:
    """The cross products of [1, x, y] in each block of time, (blocks, terms + 2, terms + 2)."""

    products: np.ndarray
    weighted: np.ndarray  # the same with each row's weight, by which errors are counted

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, blocks: np.ndarray, sizes: np.ndarray) -> "BlockedRidge":
        """The problem of rows whose errors count `sizes` times. `x` is (rows, terms)."""
        rows = np.column_stack([np.ones(len(y)), x, y])
        parts = [(rows[blocks == block], sizes[blocks == block, None]) for block in range(BLOCKS)]
        products = np.array([own.T @ own for own, _size in parts])
        if (sizes == 1).all():
            return cls(products, products)
        return cls(products, np.array([(sized := own * size).T @ sized for own, size in parts]))

    def forward_errors(self, kept: np.ndarray) -> np.ndarray:
        """The sum of squared errors of the later blocks, (penalties,), with only the `kept` terms."""
        before, errors = np.cumsum(self.products, axis=0), np.zeros(len(PENALTIES))
        for block in range(_FIRST_JUDGED, BLOCKS):
            weights = _solved(before[block - 1], kept, PENALTIES)
            weights = np.vstack([weights, -np.ones(len(PENALTIES))])
            errors += np.sum(weights * (self.weighted[block] @ weights), axis=0)
        return errors

    def weights(self, kept: np.ndarray, penalty: float) -> np.ndarray:
        """The weights (blocks + 1, terms + 1), constant first: without each block, and then with all."""
        whole = self.products.sum(axis=0)
        sums = [*(whole - own for own in self.products), whole]
        return np.array([_solved(own, kept, np.array([penalty]))[:, 0] for own in sums])


def _solved(products: np.ndarray, kept: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The weights (terms + 1, penalties). The penalty is on standardised terms, and not the constant."""
    weights = np.zeros((len(products) - 1, len(penalties)))
    if not (count := products[0, 0]):
        return weights
    means = products[0] / count
    covariances = products / count - np.outer(means, means)
    variances = np.diag(covariances)
    # A term that varies only by rounding would get an enormous weight.
    varied = variances > 1e-10 * (means**2 + variances[-1]) + 1e-18
    used = 1 + np.flatnonzero(kept & varied[1:-1])
    spreads = np.sqrt(variances[used])
    values, vectors = np.linalg.eigh(covariances[np.ix_(used, used)] / np.outer(spreads, spreads))
    along = vectors.T @ (covariances[used, -1] / spreads)
    weights[used] = (
        vectors @ (along[:, None] / (np.maximum(values, 0)[:, None] + penalties)) / spreads[:, None]
    )
    weights[0] = means[-1] - means[:-1] @ weights
    return weights
