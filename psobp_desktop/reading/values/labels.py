"""Categories, free text and identifiers."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from psobp_desktop.core.findings import ColumnName, Finding, finding, listed
from psobp_desktop.core.names import label_key, label_of
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.reading.raw_cells import Cells
from psobp_desktop.reading.spelling import NUMBER, WORD, numeral, type_of
from psobp_desktop.reading.values.numbers import parse_numbers

# "NA", "None" and "Bad" may well be labels; these cannot.
_NO_LABEL = re.compile(r"|#(N/A|[A-Z/0]+[!?])|--+|NaN|nan|NULL|<NA>")
_ID_NAME = re.compile(r"(\b|_)(id|no|code|lot|batch)(\b|_)|号|编码|代码", re.IGNORECASE)
_GRADE_NAME = re.compile("牌号|钢种|钢号|材质|型号|品种|标号")
_VAGUE_GRADE_NAME = re.compile(r"(\w+[ _])?(grade|alloy)", re.IGNORECASE)  # an ore's grade is a number
_CODE = re.compile(r"(?=.*9)(?=.*[A-Za-z#号钢])[A-Za-z9#号钢][-A-Za-z9#号钢/]{1,15}|9+\.9[A-Z]")
_FEW_GRADES, _MOST_GRADES = 8, 60
_EXACT_DIGITS = 15  # all that a float holds


def parse_labels(cells: Cells) -> np.ndarray:
    texts = cells.texts()
    labels = {cell: None if _NO_LABEL.fullmatch(cell) else label_of(cell) for cell in set(texts)}
    return np.array([labels[cell] for cell in texts], object)


def with_usual_spellings(column: Column) -> tuple[Column, list[Finding]]:
    """A category column with each label in its commonest spelling, and a notice of what that changed."""
    if not (usual := _respellings(column.values)):
        return column, []
    labels = np.array([usual.get(label, label) for label in column.values], object)
    changes = listed(f"{rarer} → {label}" for rarer, label in usual.items())
    notice = finding("respelled", name=ColumnName(column.name), changes=changes)
    return replace(column, values=labels), [notice]


def _respellings(labels: np.ndarray) -> dict[str, str]:
    """The commonest spelling of a label, for each of its rarer ones."""
    usual: dict[str, str] = {}
    spellings = [label for label, _count in Counter(filter(None, labels.tolist())).most_common()]
    return {
        label: first for label in spellings if (first := usual.setdefault(label_key(label), label)) != label
    }


def case_variants(labels: np.ndarray) -> list[str]:
    """The labels that differ from another only in case."""
    distinct = sorted(filter(None, set(labels.tolist())), key=lambda label: (label.casefold(), label))
    counts = Counter(label.casefold() for label in distinct)
    return [label for label in distinct if counts[label.casefold()] > 1]


def kind_of_labels(labels: np.ndarray) -> Kind:
    """CATEGORY where the labels repeat, and else TEXT."""
    present = [label for label in labels.tolist() if label is not None]
    distinct = set(present)
    repeats = len(distinct) <= len(present) / 2 or len(distinct) < min(len(present), 6)
    return Kind.CATEGORY if repeats or distinct <= {"True", "False"} else Kind.TEXT


def holds_identifiers(cells: Cells, name: str) -> bool:
    """Whether digits would be lost in a number: 00123, or an 18-digit code. An hour like 08 is a number."""
    whole = [(len(shape), positions) for shape, positions in cells.by_shape if not shape.strip("9")]
    if sum(len(positions) for _, positions in whole) < 0.9 * np.count_nonzero(cells.types):
        return False
    if sum(len(positions) for length, positions in whole if length > _EXACT_DIGITS) > len(cells) / 2:
        return True
    shortest = 2 if _ID_NAME.search(name) else 4
    return any(
        cell[0] == "0"
        for length, positions in whole
        if length >= shortest
        for cell in cells.texts_at(positions)
    )


def holds_grades(cells: Cells, name: str) -> bool:
    """Whether a few whole numbers are names, as 304 and 316 are beside 316L, or in a column called 牌号."""
    is_named, may_be_named = bool(_GRADE_NAME.search(name)), bool(_VAGUE_GRADE_NAME.fullmatch(name))
    coded = [(shape, positions) for shape, positions in cells.by_shape if _is_code(shape)]
    if not (coded or is_named or may_be_named):
        return False
    numbers = np.unique(parse_numbers(cells[cells.types == NUMBER]).values)
    codes = Counter(cell for _shape, positions in coded for cell in cells.texts_at(positions))
    count = np.count_nonzero(cells.types)
    is_few = len(numbers) + len(codes) <= min(max(count / 2, _FEW_GRADES), _MOST_GRADES)
    if not count or not is_few or is_named:
        return bool(count and is_few)
    if (numbers != np.round(numbers)).any() or any("." in code for code in codes):  # 42.5 beside 42.5R
        return codes.total() > 1 and len(numbers) <= _FEW_GRADES and all("." in code for code in codes)
    # Measured values lie close together; the numbers of grades are far apart, or there are few of them.
    if len(numbers) > _FEW_GRADES and (numbers[0] < 100 or np.median(np.diff(numbers)) <= 2):
        return False
    if not codes:
        return len(numbers) > 0 and numbers[-1] >= 200
    stems = [int(re.findall(r"\d+", code)[0]) for code in codes]
    if len({code[-1] for code in codes}) == 1 and all(numeral(shape) for shape, _positions in coded):
        is_litre = next(iter(codes)).endswith("L")
        if is_litre and len(numbers) and max(stems) <= min(numbers[0], 99):
            return False  # 4L: below the limit of detection
        if codes.total() >= 0.9 * count:  # 12V and 24V, or 200L
            return is_litre and any(stem > 100 and stem % 5 for stem in stems)
    return may_be_named or codes.total() > 1 or stems[0] in numbers  # else a slip, such as 12O


def _is_code(shape: str) -> bool:
    """Whether a shape is like 316L, Q235, 45# or 42.5R, and not like 12kg."""
    found = numeral(shape)
    has_unit = found and found.unit and (len(shape[found.unit]) > 1 or "." in shape)
    return type_of(shape) == WORD and bool(_CODE.fullmatch(shape)) and not has_unit
