"""The body of a large text file, parsed in C without the interpreter lock."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from psobp_desktop.core.written import TEXTS
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.raw_cells import Parted, raw_cells_of
from psobp_desktop.reading.spelling import NUMBER, TIME, WORD
from psobp_desktop.reading.values.numbers import decimal_evidence, likelier_mark

_SWAP_MARKS = str.maketrans(".,", ",.")
_MOST_WORDS = 100
_THREADS = 2
_WORD = re.compile(r"\D+|#DIV/0!")  # pandas would take other texts with digits for numbers
_CODE = re.compile(r"0\d+|\d{16,}")


class BulkReader:
    """A parser of blocks of lines. Columns that begin as plain numbers are read so; others stay text."""

    def __init__(self, rows: Sequence[Sequence[str]], separator: str, job: Job) -> None:
        rows = rows[len(rows) // 2 :]
        raw = raw_cells_of(rows)
        evidence = sum((decimal_evidence(raw.column(column)) for column in range(raw.width)), np.zeros(4))
        mark = job.options.decimal or likelier_mark(evidence)
        self._separator, self._width, self._mark = separator, raw.width, mark or "."
        # Commas that are not yet understood stay as text, and are settled with their whole column.
        self._spelled = {
            column: object
            for column, cells in enumerate(zip_longest(*rows, fillvalue=""))
            if np.isin(raw.types[:, column], (TIME, WORD)).sum() > (raw.types[:, column] == NUMBER).sum()
            or any(_CODE.fullmatch(cell.strip()) for cell in cells)
            or self._mark == separator
        }
        self._words: frozenset[str] = frozenset()  # such as "Bad", met among numbers so far

    def parse_all(self, blocks: Iterable[bytes]) -> Iterator[tuple[bytes, list[Parted] | None]]:
        """Each block with its columns. The next are parsed on other threads while the caller stores one."""
        with ThreadPoolExecutor(_THREADS) as pool:
            begun = (pool.submit(lambda block: (block, self.parse(block)), block) for block in blocks)
            waiting = deque(islice(begun, _THREADS))
            while waiting:
                waiting.extend(islice(begun, 1))
                yield waiting.popleft().result()

    def parse(self, block: bytes) -> list[Parted] | None:
        """The block's columns, or None if it is irregular and must be read cell by cell."""
        if not self._separator.isascii() or self._width == 0 or b"\0" in block:
            return None
        # pandas is many times faster with known words as gaps, but does not say which word stood where.
        words = self._words
        gaps = {column: ["", *(() if column in self._spelled else words)] for column in range(self._width)}
        try:
            frame = self._frame(block, dtype=self._spelled or None, na_values=gaps)
            columns = [self._parted(column, cells) for column, cells in frame.items()]
            return self._with_words(columns, block) if words else columns
        except (ValueError, OverflowError):
            return None

    def texts(self, block: bytes) -> list[np.ndarray]:
        """The columns of a block that `parse` has taken, with each cell as it is written."""
        frame = self._frame(block, dtype=object, na_filter=False)
        return [cells.to_numpy(object)[1:].astype(TEXTS) for _column, cells in frame.items()]

    def _frame(self, block: bytes, **options: Any) -> Any:
        """The block under a first line of empty cells, which makes pandas refuse a longer row."""
        import pandas as pd

        ruler = self._separator.join(['""'] * self._width).encode() + b"\n"
        return pd.read_csv(
            BytesIO(ruler + block),
            sep=self._separator,
            decimal="." if self._mark == self._separator else self._mark,
            header=None,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=b" " in block,  # it slows the parser by a quarter
            low_memory=False,
            **options,
        )

    def _with_words(self, columns: list[Parted], block: bytes) -> list[Parted]:
        """The columns with the texts of their gaps, from a second reading of just the rows that have any."""
        gaps = {place: np.isnan(numbers) for place, (numbers, _) in enumerate(columns) if numbers is not None}
        gapped = np.logical_or.reduce(list(gaps.values()))
        if not gapped.any():
            return columns
        again = self._frame(block, dtype=object, na_filter=False, skiprows=np.flatnonzero(~gapped) + 1)[1:]
        if len(again) != gapped.sum():
            raise ValueError("the two readings part the rows differently")
        return [
            (numbers, again[place][gaps[place][gapped]].tolist() if place in gaps else texts)
            for place, (numbers, texts) in enumerate(columns)
        ]

    def _parted(self, column: Any, cells: Any) -> Parted:
        import pandas as pd

        if cells.dtype.kind in "fiu":
            return cells.to_numpy(float)[1:], None
        texts = cells.to_numpy(object, na_value="")[1:]
        if column in self._spelled:
            return None, texts.tolist()
        plain = list(map(str, texts))
        if self._mark == ",":
            plain = "\0".join(plain).translate(_SWAP_MARKS).split("\0")
        numbers = np.asarray(pd.to_numeric(np.array(plain, object), errors="coerce"), float)
        others = list(map(str, texts[np.isnan(numbers)]))
        if len(self._words) < _MOST_WORDS:
            self._words |= set(islice(filter(_WORD.fullmatch, set(others)), _MOST_WORDS))
        return numbers, others
