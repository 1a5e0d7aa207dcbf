"""Stratification: dealing groups of rows so that every part gets its share of each class."""

import numpy as np


def group_strata(groups: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(groups,): each group's stratum, by the rarest class in it; 0 is the rarest of all.

    `groups` and `classes` have a number for each row. The groups are numbered from 0, without gaps.
    """
    _classes, which, counts = np.unique(classes, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(counts, kind="stable"))
    strata = np.full(groups.max() + 1, len(counts))
    np.minimum.at(strata, groups, rarity[which])
    return strata


def stratified_ranks(groups: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random rank for each row's group, such that any range of ranks holds its share of each class.

    One group of each class ranks lowest, and so is the last to be held out.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    strata = group_strata(groups, classes)
    places, shuffled = np.zeros(len(strata)), rng.permutation(len(strata))
    for stratum in np.unique(strata):
        own = shuffled[strata[shuffled] == stratum]
        places[own[1:]] = (np.arange(1, len(own)) + 0.5) / len(own)
    return np.argsort(np.lexsort((shuffled, places)))[groups]


def blocks_by_class(classes: np.ndarray, count: int) -> np.ndarray | None:
    """Each row's block, where the table lists one class after another; else None.

    Contiguous blocks would then hold out whole classes, so each class is cut into `count` of its own.
    """
    _classes, which, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    if np.count_nonzero(np.diff(which)) >= 3 * len(sizes):
        return None
    places = np.argsort(np.argsort(which, kind="stable")) - (np.cumsum(sizes) - sizes)[which]
    return places * count // sizes[which]
