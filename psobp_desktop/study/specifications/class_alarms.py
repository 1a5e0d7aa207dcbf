"""Which predicted classes need attention."""

import numpy as np

from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.limits import Standing

_NORMAL_WORDS = "pass passed ok good normal healthy accept accepted nofault 合格 合格品 正常 良品 通过 无故障"


def class_standings(head: ClassHead, predicted: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    """Each row's `Standing`, or NaN where its class is not known to be good or bad.

    Beside a class with a name such as "pass", all others are bad. Without one, the rarer of two is, and
    none counts as good.
    """
    words = _NORMAL_WORDS.split()
    normal = [
        number for number, label in enumerate(head.labels) if "".join(label.casefold().split()) in words
    ]
    good = np.isin(predicted, normal)
    bad = (predicted >= 0) & ~good if normal else (predicted == head.event) & (len(head.classes) == 2)
    conditions = [bad & ~flagged, bad, good & flagged, good]
    codes = [Standing.OUTSIDE, Standing.PROBABLY_OUTSIDE, Standing.UNSURE, Standing.WITHIN]
    return np.select(conditions, [float(code) for code in codes], np.nan)
