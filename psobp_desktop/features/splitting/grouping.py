"""Choosing the kind of split, and the groups of rows that no split or fold may part."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding, listed_columns
from psobp_desktop.core.language import text
from psobp_desktop.core.sampling import first_of_equals
from psobp_desktop.core.table import Column, value_codes
from psobp_desktop.features.splitting.batches import (
    Replicates,
    batch_columns,
    find_replicates,
    first_of_result,
    first_of_same,
)
from psobp_desktop.features.splitting.split import BLOCKS, Order, Split
from psobp_desktop.features.splitting.strata import blocks_by_class
from psobp_desktop.features.time_order.log_detection import is_process_log

FEWEST_GROUPS = 3
_MOST_REPLICATES = 10  # in a log, a row that comes more often is a state of the plant, such as rest


@dataclass(frozen=True)
class Grouping:
    """A kind of split, with the groups that it keeps whole."""

    split: Split
    groups: np.ndarray  # a number for each row; where the split is sequential, they rise with time
    notices: list[Finding]


def group_rows(
    inputs: list[Column],
    targets: list[Column],
    rows: np.ndarray,
    time_ranks: np.ndarray | None,
    group: Column | None,
    order: Order,
    find_batches: bool,
    of_classes: bool = False,
) -> Grouping:
    """The grouping of `rows`, which come oldest first. With their `time_ranks`, the newest are held out."""
    if group is not None:
        split = Split.RANDOM_GROUPS if time_ranks is None else Split.NEWEST_GROUPS
        notice = finding("groups_kept_together", name=ColumnName(group.name))
        return Grouping(split, _named_groups(group, rows), [notice])
    replicates, places = find_replicates(inputs, rows), np.arange(len(rows))
    if time_ranks is not None:
        first = _first_in_log(replicates)
        if np.mean(first != places) < 1 / 3:  # a log, with a row repeated here and there
            return Grouping(Split.NEWEST, time_ranks, [])
        split = Split.NEWEST_GROUPS if (np.diff(first) < 0).any() else Split.NEWEST
        return Grouping(split, time_ranks[first], _replicate_notices(first))
    block = batch_columns(inputs, rows[replicates.first == places]) if find_batches else []
    first = first_of_same(block, rows) if block else replicates.first
    # Neighbours from one batch are alike in any table, so only the first of them can speak for a log.
    leading = rows[np.diff(first, prepend=-1) != 0]
    if order == "blocks" or (order == "auto" and is_process_log(inputs, targets, leading)):
        duplicate_of = _rare(first_of_same([*inputs, *targets], rows))
        first = first if block and len(leading) < 2 * len(np.unique(first)) else _first_in_log(replicates)
        notices = [finding("split_in_blocks")] if order == "auto" else []
        first = first[duplicate_of]
        if of_classes and (blocks := blocks_by_class(targets[0].values[rows], BLOCKS)) is not None:
            return Grouping(Split.BLOCKS, blocks[first], notices)
        return Grouping(Split.BLOCKS, np.searchsorted(np.sort(first), first) * BLOCKS // len(rows), notices)
    for target in targets if find_batches and not of_classes else ():
        # Stretches that are only replicates stay together already.
        if not block and (own := first_of_result(target, rows)) is not None and (first[own] != first).any():
            block, first = [target], own[first]
    if block:
        names = listed_columns(column.name for column in block)
        notice = finding("batches_kept_together", names=names, count=len(np.unique(first)))
        return Grouping(Split.RANDOM_GROUPS, first, [notice])
    if replicates.can_be_held_out:
        return Grouping(Split.RANDOM, first, _replicate_notices(first))
    notice = finding("few_settings", count=replicates.settings)
    if of_classes:  # rows agree by chance, and to hold them out together would take a class from its setting
        return Grouping(Split.RANDOM, places, [notice])
    return Grouping(Split.RANDOM, first_of_same([*inputs, *targets], rows), [notice])


def _named_groups(group: Column, rows: np.ndarray) -> np.ndarray:
    codes = value_codes(group)[rows]
    if (count := len(np.unique(codes))) < FEWEST_GROUPS:
        raise UserError(
            text(
                "{name} has too few groups to hold some out: {count}, where {fewest} are needed.",
                name=group.name,
                count=count,
                fewest=FEWEST_GROUPS,
            )
        )
    return first_of_equals(codes)


def _first_in_log(replicates: Replicates) -> np.ndarray:
    """The position that each row of a log goes with. A row that recurs by chance will do so in use, too."""
    deliberate = replicates.are_deliberate and replicates.can_be_held_out
    return _rare(replicates.first) if deliberate else np.arange(len(replicates.first))


def _rare(first: np.ndarray) -> np.ndarray:
    """`first`, in which each row of a large set stands for itself."""
    return np.where(np.bincount(first)[first] <= _MOST_REPLICATES, first, np.arange(len(first)))


def _replicate_notices(first: np.ndarray) -> list[Finding]:
    count = np.count_nonzero(first != np.arange(len(first)))
    return [finding("replicates_kept_together", count=count)] if count else []
