"""Which columns start as ignored: IDs, counters, free text, constants and earlier results."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from psobp_desktop.core.findings import Finding, finding
from psobp_desktop.core.results import PART_COLUMN
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.core.times import holds_years
from psobp_desktop.features.columns.classes import is_outcome
from psobp_desktop.features.encoding import MOST_LEVELS
from psobp_desktop.features.splitting.batches import FEW_LABELS
from psobp_desktop.features.time_order.log_detection import is_elapsed_time

_BATCH_NAME = re.compile(
    r"(^|[^a-z])(id|batch|lot|coil)([ _]?(no\.?|number))?$"
    r"|(^|[^a-z])(heat|cast|melt|sample|specimen)[ _]?(no\.?|number|code)$"
    r"|(编号|编码|卷号|批号|炉号|炉次|单号|样号|批次号?)$",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(r"(^|[^a-z])(no|nr|serial|record|row)\.?$|^#$|序号$", re.IGNORECASE)
_RESULT_ENDING = r"_(predicted|low|high|spec|pass_probability|p_.+|original)"
_RENAMED = r"(_original)*"  # what saving predictions adds to a name that is in its way


def why_unusable(column: Column) -> Finding | None:
    """Why a column starts as ignored, or None where it can be an input."""
    values = column.values[~column.gaps]
    if len(values) == 0:
        return finding("is_empty")
    if (values == values[0]).all():
        return finding("is_constant")
    if column.kind is Kind.TIME or holds_years(column):
        return finding("is_further_time")
    if is_elapsed_time(column):
        return finding("is_elapsed_time")
    if is_batch_label(column):
        return finding("is_batch_id")
    if is_outcome(column):
        return finding("is_outcome")
    if column.kind is Kind.TEXT:
        return finding("is_free_text")
    if column.kind is Kind.NUMBER and _is_row_number(column.name, values):
        return finding("is_row_number")
    return None


def earlier_results(names: Sequence[str]) -> list[str]:
    """Those of a table's column names that the app itself wrote beside predictions or prepared rows."""
    targets = [re.escape(name.removesuffix("_predicted")) for name in names if name.endswith("_predicted")]
    if not targets:
        return [name for name in names if name == PART_COLUMN]
    written = re.compile(
        rf"(({'|'.join(targets)}){_RESULT_ENDING}|status|(overall_)?spec|{PART_COLUMN}){_RENAMED}"
    )
    return [name for name in names if written.fullmatch(name)]


def unusable_columns(table: Table, names: Iterable[str]) -> dict[str, Finding]:
    """Those of the named columns that start as ignored, each with the reason."""
    results = dict.fromkeys(earlier_results(table.names), finding("is_earlier_result"))
    return {name: why for name in names if (why := results.get(name) or why_unusable(table[name]))}


def is_batch_label(column: Column) -> bool:
    """Whether its many repeated labels are named as batches, or each hold for one stretch of rows."""
    named_so = bool(_BATCH_NAME.search(column.name))
    if column.kind is Kind.TIME or (column.kind is Kind.NUMBER and not named_so):
        return False
    values = column.values[~column.gaps]
    distinct = len(set(values.tolist()))
    stretches = np.count_nonzero(values[1:] != values[:-1]) + 1
    if distinct * 1.5 > len(values) or (column.kind is Kind.NUMBER and (values != np.rint(values)).any()):
        return False
    in_stretches = bool(stretches <= 1.1 * distinct)
    return (distinct > FEW_LABELS and named_so) or (distinct > MOST_LEVELS and in_stretches)


def _is_row_number(name: str, values: np.ndarray) -> bool:
    if len(values) < 4 or (values != np.rint(values)).any():
        return False
    steps = np.diff(values)
    if ((steps > 0).all() or (steps < 0).all()) and np.mean(np.abs(steps) == 1) > 0.8:
        return True
    # "NO" is nitric oxide, so a name alone proves nothing: an ID also never repeats.
    named_so = _BATCH_NAME.search(name) or _COUNTER_NAME.search(name)
    shuffled_count = len(values) > 20 and np.ptp(values) == len(values) - 1
    return bool((named_so or shuffled_count) and len(np.unique(values)) == len(values))
