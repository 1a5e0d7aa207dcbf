"""The response surface: a weighted sum of values and of products of them."""

import msgspec
import numpy as np

from psobp_desktop.core.sampling import are_positions
from psobp_desktop.engine.network import Network

NO_FACTOR = -1


class Polynomial(msgspec.Struct, frozen=True):
    """A polynomial of up to the third degree in the values, each measured from its origin."""

    origins: np.ndarray  # (values,)
    products: np.ndarray  # (products, 3) which values each multiplies; the last may be NO_FACTOR
    weights: np.ndarray  # of the values, then of the products, then the threshold

    def __post_init__(self) -> None:
        count = self.origins.size
        fits = self.origins.ndim == 1 and self.products.ndim == 2 and self.products.shape[1] == 3
        fits = fits and self.weights.shape == (count + len(self.products) + 1,)
        fits = fits and are_positions(self.products[:, :2].ravel(), count)
        fits = fits and are_positions(self.products[:, 2] - NO_FACTOR, count + 1)
        if not (fits and np.isfinite(self.weights).all() and np.isfinite(self.origins).all()):
            raise ValueError("the weights do not fit the terms")

    @property
    def weight_count(self) -> int:
        return self.weights.size + int(np.count_nonzero(self.origins))

    @property
    def factors(self) -> list[list[int]]:
        """The two or three values that each product multiplies."""
        return [[at for at in product if at != NO_FACTOR] for product in self.products.tolist()]

    def outputs(self, x: np.ndarray) -> np.ndarray:
        """The outputs (rows, 1), for x (rows, values)."""
        terms = polynomial_terms(x - self.origins, self.products)
        return Network((terms.shape[1], 1)).forward(self.weights, terms)


def polynomial_terms(x: np.ndarray, products: np.ndarray) -> np.ndarray:
    """The values, and then their products, (rows, values + products)."""
    first, second, third = np.column_stack([x, np.ones(len(x))]).T[products.T]
    return np.hstack([x, (first * second * third).T])
